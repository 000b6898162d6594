package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"pepcheck/compiler"
	"pepcheck/reports"
	"pepcheck/reports/result"
)

func newCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Report compile errors, thread-safety errors and lock-order warnings",
		Long: `Check compiles each Pepper file, and each one under a folder, without running it.

A comment '# pepcheck: ignore CODE' silences a warning on its line.`,
		Example: `  pepcheck check bank.pep
  pepcheck check src/ --deny-warnings --format sarif > pepcheck.sarif`,
		Args:              someArguments("file or folder"),
		ValidArgsFunction: pepperFiles,
	}
	flags := newCompileFlags(cmd)
	out := newOutput(cmd, reports.SARIF, reports.JUnit)
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		files, err := findPepperFiles(paths)
		if err != nil {
			return badInput(err)
		}
		defer runtime.KeepAlive(prepareHeap(files))
		report := result.Diagnosed(flags.judge(compiler.CheckAll(files, flags.options)))
		report.Program = strings.Join(paths, " ")
		return out.show(&report)
	}
	return cmd
}

// findPepperFiles replaces each folder among paths with the Pepper files under
// it, leaving out hidden ones. Any other path is left for the compiler to judge.
func findPepperFiles(paths []string) ([]string, error) {
	var files []string
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			files = append(files, root)
			continue
		}
		before := len(files)
		err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			switch hidden := path != "." && strings.HasPrefix(filepath.Base(path), "."); {
			case err != nil:
				return fmt.Errorf("in %s: %w", root, err)
			case hidden && entry.IsDir():
				return fs.SkipDir
			case !hidden && !entry.IsDir() && filepath.Ext(path) == ".pep":
				files = append(files, filepath.Join(root, path))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if len(files) == before {
			return nil, fmt.Errorf("there is no .pep file under %s", root)
		}
	}
	return files, nil
}
