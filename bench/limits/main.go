//go:build unix

// Limits runs `pepcheck explore` on hostile programs, and prints how much of --time
// and of --max-memory each used. It fails if any went more than 10% past either.
//
//	go run ./bench/limits [-time 2s] [-memory 128] [PROGRAM...] [-- EXPLORE FLAGS]
//
// Each program runs twice, with one limit as given and the other far off. The figures
// are for the whole command. The default takes under a minute for one strategy.
package main

import (
	"bufio"
	"embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	limit  = flag.Duration("time", 2*time.Second, "the limit on time")
	memory = flag.Int64("memory", 128, "the limit on memory, in MiB")
	binary = flag.String("pepcheck", "", "the absolute path of a binary to run, instead of one built from this tree")
)

//go:embed testdata
var programs embed.FS

const allowance = 110 // percent

func main() {
	log.SetFlags(0)
	own, flags := os.Args[1:], []string(nil)
	if i := slices.Index(own, "--"); i >= 0 {
		own, flags = own[:i], own[i+1:]
	}
	_ = flag.CommandLine.Parse(own) // it exits on an error
	if err := tabulate(flag.Args(), flags); err != nil {
		log.Fatal(err)
	}
}

func tabulate(names, flags []string) (err error) {
	folder, err := os.MkdirTemp("", "limits")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	paths, err := prepare(folder)
	if err != nil {
		return err
	}
	fmt.Printf("| Program | Of --time %s | Verdict | Of --max-memory %dMiB | Verdict |\n|---|--:|---|--:|---|\n", *limit, *memory)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".pep")
		if len(names) > 0 && !slices.Contains(names, name) {
			continue
		}
		timed, failure := explore(path, *limit, 4096, flags)
		if failure != nil {
			return fmt.Errorf("%s: %w", name, failure)
		}
		capped, failure := explore(path, 2**limit, *memory, flags)
		if failure != nil {
			return fmt.Errorf("%s: %w", name, failure)
		}
		fmt.Printf("| %s | %d%% | %s | %d%% | %s |\n", name, timed.time, timed.verdict, capped.memory, capped.verdict)
		if max(timed.time, capped.memory) > allowance {
			err = errors.Join(err, fmt.Errorf("%s went past a limit", name))
		}
	}
	return err
}

// prepare puts the binary and the programs into a folder, and returns the programs' paths.
func prepare(folder string) ([]string, error) {
	if *binary == "" {
		*binary = filepath.Join(folder, "pepcheck")
		if output, err := exec.Command("go", "build", "-o", *binary, "pepcheck/cmd/pepcheck").CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building pepcheck: %w\n%s", err, output)
		}
	}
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

func explore(path string, limit time.Duration, memory int64, flags []string) (usage, error) {
	folder := filepath.Dir(path)
	report, err := os.Create(filepath.Join(folder, "report.json"))
	if err != nil {
		return usage{}, err
	}
	defer func() { _ = report.Close() }() // only the command writes to it
	args := []string{"explore", path, "--time", limit.String(), "--max-memory", fmt.Sprint(memory, "MiB"), "--format", "json"}
	cmd := exec.Command(*binary, append(args, flags...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = folder, report, os.Stderr
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return usage{}, err
	}
	took, peak := time.Since(start), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" { // where it is in bytes
		peak <<= 10
	}
	verdict, err := verdictIn(report.Name())
	return usage{int64(100 * took / limit), 100 * int64(peak) / (memory << 20), verdict}, err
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
