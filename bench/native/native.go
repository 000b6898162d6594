// Package native measures built Pepper programs beside the same programs written by hand:
// in Go for compute, collections and strings, and in C with pthreads for locks,
// conditions and channels. It also times a rebuild after an edit.
//
//	go run ./bench native [-runs N] [-match REGEXP] [-keep DIR]
//
// The two sides of a row run in turns, must print the same, and are each given their
// best time. The C rows need cc.
package native

import (
	"embed"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"pepcheck/bench/internal/harness"
	"pepcheck/compiler/native"
)

//go:embed testdata
var sources embed.FS

type workload struct {
	title   string
	program string // in testdata, as a .pep file and with the peer's extension
	peer    string
	args    string
}

var workloads = []workload{
	{"compute: recursion", "recursion", ".go", ""},
	{"compute: integer loop", "collatz", ".go", ""},
	{"compute: floats in structs", "mandelbrot", ".go", ""},
	{"collections: array indexing", "sieve", ".go", ""},
	{"collections: append, sort, iterate", "sort", ".go", ""},
	{"collections: hash map", "hashmap", ".go", ""},
	{"collections: linked objects", "trees", ".go", ""},
	{"strings: format, split, count", "words", ".go", ""},
	{"mutex, uncontended", "mutex", ".c", "1 20000000"},
	{"mutex, 2 threads", "mutex", ".c", "2 5000000"},
	{"mutex, 8 threads", "mutex", ".c", "8 1250000"},
	{"condition, no waiter", "condition", ".c", "1 20000000"},
	{"condition, ring of 2", "condition", ".c", "2 25000"},
	{"condition, ring of 4", "condition", ".c", "4 10000"},
	{"channel, uncontended", "channel", ".c", "0 10000000"},
	{"channel, 1 to 1", "channel", ".c", "1 2000000"},
	{"channel, 4 to 4", "channel", ".c", "4 500000"},
}

const editTitle = "run after an edit"

// Run is the subcommand.
func Run(flags *flag.FlagSet, args []string) error {
	var runs int
	harness.Count(flags, &runs, "runs", 5, "how often to run each program")
	match := flags.String("match", "", "measure only the rows that match this `regexp`")
	keep := flags.String("keep", "", "leave the executables in this `folder`, for a profiler")
	harness.Parse(flags, args)
	wanted, err := regexp.Compile(*match)
	if err != nil {
		return err
	}
	return harness.InFolder(*keep, func(folder string) error {
		harness.Header(2, "Workload", "Peer", "Pepper, ms", "Peer, ms", "Ratio", "Pepper, CPU ms", "Peer, CPU ms")
		for _, w := range workloads {
			if wanted.MatchString(w.title) {
				if err := w.measure(folder, runs); err != nil {
					return fmt.Errorf("%s: %w", w.title, err)
				}
			}
		}
		if wanted.MatchString(editTitle) {
			return measureEdit(runs)
		}
		return nil
	})
}

func ms(d time.Duration) string { return fmt.Sprint(d.Milliseconds()) }

func (w workload) measure(folder string, runs int) error {
	source, ours, theirs := "testdata/"+w.program, filepath.Join(folder, w.program+"-pepper"), filepath.Join(folder, w.program+"-peer")
	if err := errors.Join(harness.Build(sources, source+".pep", ours), harness.Build(sources, source+w.peer, theirs)); err != nil {
		return err
	}
	var printed string
	costs, err := harness.InTurns(runs, func() (cost harness.Cost, err error) {
		cost, printed, err = command(ours, w.args).Output()
		return cost, err
	}, func() (harness.Cost, error) {
		cost, wanted, err := command(theirs, w.args).Output()
		if err == nil && printed != wanted {
			err = fmt.Errorf("the Pepper program printed %q, and its peer %q", printed, wanted)
		}
		return cost, err
	})
	if err != nil {
		return err
	}
	pepper, peer := costs[0], costs[1]
	harness.Row(w.title, map[string]string{".go": "Go", ".c": "C"}[w.peer],
		ms(pepper.Wall), ms(peer.Wall), harness.Ratio("%.2f", pepper.Wall, peer.Wall), ms(pepper.CPU), ms(peer.CPU))
	return nil
}

func command(path, args string) harness.Command {
	return harness.Command{Args: append([]string{path}, strings.Fields(args)...)}
}

// measureEdit times what `pepcheck run` does, for a program that no cache has seen.
func measureEdit(runs int) error {
	text, err := sources.ReadFile("testdata/channel.pep")
	if err != nil {
		return err
	}
	costs, err := harness.InTurns(runs+1, func() (harness.Cost, error) { // the first may have to compile the runtime
		start := time.Now()
		edited := fmt.Sprintf("%sconst edited = async.Atomic<long>(%d);\n", text, start.UnixNano())
		binary, err := harness.BuildPepper("channel.pep", edited, native.Quick)
		if err == nil {
			_, err = command(binary.Path, "1 1").Time()
		}
		return harness.Cost{Wall: time.Since(start)}, err
	})
	if err == nil {
		harness.Row(editTitle, "", ms(costs[0].Wall), "", "", "", "")
	}
	return err
}
