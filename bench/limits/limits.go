// Package limits runs `pepcheck explore` on hostile programs, and prints how much of --time
// and of --max-memory each used. It fails if any went more than 10% past either.
//
//	go run ./bench limits [-time 2s] [-memory 128] [-pepcheck BINARY] [PROGRAM...] [-- EXPLORE FLAGS]
//
// Each program runs twice, with one limit as given and the other far off. The figures
// are for the whole command. The default takes under a minute for one strategy.
package limits

import (
	"bufio"
	"embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pepcheck/bench/internal/harness"
)

//go:embed testdata
var programs embed.FS

const allowance = 110 // percent

// An explorer runs `pepcheck explore` in a folder that holds the programs.
type explorer struct {
	pepcheck, folder string
	flags            []string
}

// Run is the subcommand.
func Run(flags *flag.FlagSet, args []string) error {
	var memory int
	limit := flags.Duration("time", 2*time.Second, "the limit on time")
	harness.Count(flags, &memory, "memory", 128, "the limit on memory, in MiB")
	given := harness.PepcheckFlag(flags)
	names, passed := harness.Parse(flags, args)
	return harness.InFolder("", func(folder string) error {
		paths, err := writePrograms(folder)
		if err == nil {
			paths, err = harness.Select(paths, nameOf, names)
		}
		if err != nil {
			return err
		}
		pepcheck, err := harness.Pepcheck(*given, folder)
		if err != nil {
			return err
		}
		return explorer{pepcheck, folder, passed}.tabulate(paths, *limit, int64(memory))
	})
}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), ".pep") }

func (e explorer) tabulate(paths []string, limit time.Duration, memory int64) (exceeded error) {
	harness.Header(1, "Program", fmt.Sprint("Of --time ", limit), "Verdict", fmt.Sprintf("Of --max-memory %dMiB", memory), "Verdict")
	for _, path := range paths {
		timed, errTimed := e.explore(path, limit, 4096)
		capped, errCapped := e.explore(path, 2*limit, memory)
		if err := errors.Join(errTimed, errCapped); err != nil {
			return fmt.Errorf("%s: %w", nameOf(path), err)
		}
		harness.Row(nameOf(path), fmt.Sprint(timed.time, "%"), timed.verdict, fmt.Sprint(capped.memory, "%"), capped.verdict)
		if max(timed.time, capped.memory) > allowance {
			exceeded = errors.Join(exceeded, fmt.Errorf("%s went past a limit", nameOf(path)))
		}
	}
	return exceeded
}

// writePrograms puts the programs into a folder, and returns their paths.
func writePrograms(folder string) ([]string, error) {
	files, _ := fs.Sub(programs, "testdata") // the name is valid
	if err := errors.Join(os.CopyFS(folder, files), writeHugeSource(filepath.Join(folder, "source.pep"))); err != nil {
		return nil, err
	}
	return filepath.Glob(filepath.Join(folder, "*.pep"))
}

// writeHugeSource writes a program that is nearly as large as a file may be.
func writeHugeSource(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file) // Flush reports the first error
	for i := range 100_000 {
		_, _ = fmt.Fprintf(out, "struct S%[1]d { var n: int; }\nf%[1]d(): int { var all = Array<S%[1]d>(); all.append(S%[1]d()); return all[0].n; }\n", i)
	}
	_, _ = out.WriteString("main() {}\n")
	return errors.Join(out.Flush(), file.Close())
}

// A usage is in percent of the limits.
type usage struct {
	time, memory int64
	verdict      string
}

// verdicts are the exit statuses that come with a report.
var verdicts = []int{0, 1, 2, 3}

func (e explorer) explore(path string, limit time.Duration, memory int64) (usage, error) {
	report, err := os.Create(filepath.Join(e.folder, "report.json"))
	if err != nil {
		return usage{}, err
	}
	defer func() { _ = report.Close() }() // only the command writes to it
	args := []string{e.pepcheck, "explore", path, "--time", limit.String(), "--max-memory", fmt.Sprint(memory, "MiB"), "--format", "json"}
	cost, err := harness.Command{Args: append(args, e.flags...), Folder: e.folder, Stdout: report, Statuses: verdicts}.Time()
	if err != nil {
		return usage{}, err
	} else if cost.Peak == 0 {
		return usage{}, errors.New("this system does not say how much memory a command used")
	}
	verdict, err := verdictIn(report.Name())
	return usage{int64(100 * cost.Wall / limit), 100 * cost.Peak / (memory << 20), verdict}, err
}

// verdictIn reads no more of a report than it must, as the peak memory that the
// kernel gives for a command is at least that of the process which started it.
func verdictIn(path string) (verdict string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	for tokens := json.NewDecoder(file); ; {
		if token, err := tokens.Token(); err != nil {
			return "", fmt.Errorf("the report has no verdict: %w", err)
		} else if token == "verdict" {
			err := tokens.Decode(&verdict)
			return verdict, err
		}
	}
}
