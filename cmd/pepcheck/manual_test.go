//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	pepperBlock  = regexp.MustCompile("(?s)```pepper\n(.*?)```")
	tryRow       = regexp.MustCompile("(?m)^\\| `(pepcheck .*?)` \\|")
	searchedLine = regexp.MustCompile(`(?m)^Searched .*$| in [0-9.]+m?s$`) // these depend on the machine
	markdownLink = regexp.MustCompile(`\]\(([^):#]+)[^):]*\)`)
)

// TestManual runs the commands that the README and the tutorial show, and holds
// them to the output shown.
func TestManual(t *testing.T) {
	for _, page := range []string{"README.md", "docs/tutorial.md"} {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, folder := readPage(t, page), t.TempDir()
			if err := os.CopyFS(filepath.Join(folder, "examples"), os.DirFS("../../examples")); err != nil {
				t.Fatal(err)
			}
			run := func(line string) (output string, status int) {
				cmd := exec.Command("sh", "-c", line)
				cmd.Dir, cmd.Env = folder, append(os.Environ(), "PEPCHECK_CACHE="+filepath.Join(folder, "cache"))
				cmd.Env = append(cmd.Env, "GOMAXPROCS=1") // on more cores, another search can overtake one that is held up
				bytes, _ := cmd.CombinedOutput()          // a bug found is an error too
				return string(bytes), cmd.ProcessState.ExitCode()
			}
			blocks := consoleBlock.FindAllStringSubmatch(text, -1)
			if len(blocks) == 0 {
				t.Fatal("the page shows no commands")
			}
			for _, block := range blocks {
				for _, entry := range strings.Split("\n"+block[1], "\n$ ")[1:] {
					line, want, _ := strings.Cut(entry, "\n")
					got, _ := run(line)
					if strings.Contains(got, "ptrace") && os.Getenv("CI") == "" {
						t.Skip("this machine does not allow the debugger to use ptrace")
					}
					if diff := cmp.Diff(steady(want), steady(got)); diff != "" {
						t.Errorf("$ %s (-shown +real):\n%s", line, diff)
					}
				}
			}
			for _, row := range tryRow.FindAllStringSubmatch(text, -1) {
				if output, status := run(row[1]); status > 1 {
					t.Errorf("$ %s exits with %d:\n%s", row[1], status, output)
				}
			}
			examples := readPage(t, "examples/transfer.pep") + readPage(t, "examples/transfer_fixed.pep")
			for _, block := range pepperBlock.FindAllStringSubmatch(text, -1) {
				if !strings.Contains(examples, block[1]) {
					t.Errorf("this is not in the examples:\n%s", block[1])
				}
			}
		})
	}
}

func TestManualLinks(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range append(pages, "../../README.md") {
		for _, link := range markdownLink.FindAllStringSubmatch(readPage(t, strings.TrimPrefix(page, "../../")), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../..", path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func steady(output string) string {
	return strings.TrimSpace(searchedLine.ReplaceAllString(output, ""))
}
