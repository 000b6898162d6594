// Native measures built Pepper programs beside the same programs written by hand:
// in Go for compute, collections and strings, and in C with pthreads for locks,
// conditions and channels. It also times a rebuild after an edit.
//
//	go run ./bench/native [-runs N] [-match REGEXP] [-keep DIR]
//
// It prints a Markdown table. The two sides of a row run in turns, must print the
// same, and are each given their best time. The C rows need cc.
package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"pepcheck/compiler"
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

func main() {
	log.SetFlags(0)
	runs := flag.Int("runs", 5, "how often to run each program")
	match := flag.String("match", "", "measure only the rows that match this `regexp`")
	keep := flag.String("keep", "", "leave the executables in this `folder`, for a profiler")
	flag.Parse()
	if err := run(max(*runs, 1), *match, *keep); err != nil {
		log.Fatal(err)
	}
}

func run(runs int, match, dir string) error {
	wanted, err := regexp.Compile(match)
	if err != nil {
		return err
	}
	if dir == "" {
		if dir, err = os.MkdirTemp("", "pepcheck-bench-"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
	}
	fmt.Println("| Workload | Peer | Pepper, ms | Peer, ms | Ratio | Pepper, CPU ms | Peer, CPU ms |\n|---|---|--:|--:|--:|--:|--:|")
	for _, w := range workloads {
		if wanted.MatchString(w.title) {
			if err := w.measure(dir, runs); err != nil {
				return fmt.Errorf("%s: %w", w.title, err)
			}
		}
	}
	if wanted.MatchString(editTitle) {
		return measureEdit(runs)
	}
	return nil
}

func (w workload) measure(dir string, runs int) error {
	ours, theirs := filepath.Join(dir, w.program+"-pepper"), filepath.Join(dir, w.program+"-peer")
	binary, err := buildPepper(w.program, "", native.Release)
	if err != nil {
		return err
	}
	if err := binary.Install(ours); err != nil {
		return err
	}
	if err := w.buildPeer(theirs); err != nil {
		return err
	}
	var pepper, peer timing
	for range runs {
		if err := errors.Join(pepper.run(ours, w.args), peer.run(theirs, w.args)); err != nil {
			return err
		}
		if !bytes.Equal(pepper.output, peer.output) {
			return fmt.Errorf("the Pepper program printed %q, and its peer %q", pepper.output, peer.output)
		}
	}
	fmt.Printf("| %s | %s | %d | %d | %.2f | %d | %d |\n", w.title, map[string]string{".go": "Go", ".c": "C"}[w.peer],
		pepper.wall.Milliseconds(), peer.wall.Milliseconds(), pepper.wall.Seconds()/peer.wall.Seconds(),
		pepper.cpu.Milliseconds(), peer.cpu.Milliseconds())
	return nil
}

func buildPepper(name, extra string, mode native.Mode) (*native.Binary, error) {
	text, err := sources.ReadFile("testdata/" + name + ".pep")
	if err != nil {
		return nil, err
	}
	program, diagnostics := compiler.CompileSource(name+".pep", string(text)+extra, compiler.Options{})
	if program == nil {
		return nil, fmt.Errorf("%v: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
	return native.Build(context.Background(), program, native.Options{Mode: mode})
}

func (w workload) buildPeer(output string) error {
	text, err := sources.ReadFile("testdata/" + w.program + w.peer)
	if err != nil {
		return err
	}
	if err := os.WriteFile(output+w.peer, text, 0o666); err != nil {
		return err
	}
	cmd := exec.Command("go", "build", "-o", output, output+w.peer)
	if w.peer == ".c" {
		cmd = exec.Command("cc", "-O2", "-pthread", "-o", output, output+w.peer)
	}
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

// A timing is the best of a program's runs.
type timing struct {
	wall, cpu time.Duration
	output    []byte
}

func (t *timing) run(path, args string) (err error) {
	cmd, start := exec.Command(path, strings.Fields(args)...), time.Now()
	cmd.Stderr = os.Stderr
	if t.output, err = cmd.Output(); err == nil {
		t.note(time.Since(start), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	}
	return err
}

func (t *timing) note(wall, cpu time.Duration) {
	if t.wall == 0 || wall < t.wall {
		t.wall, t.cpu = wall, cpu
	}
}

// measureEdit times what `pepcheck run` does, for a program that no cache has seen.
func measureEdit(runs int) error {
	var best timing
	for range runs + 1 { // the first may have to compile the runtime
		start := time.Now()
		edit := fmt.Sprintf("const edited = async.Atomic<long>(%d);\n", start.UnixNano())
		binary, err := buildPepper("channel", edit, native.Quick)
		if err == nil {
			err = new(timing).run(binary.Path, "1 1")
		}
		if err != nil {
			return err
		}
		best.note(time.Since(start), 0)
	}
	fmt.Printf("| %s | | %d | | | | |\n", editTitle, best.wall.Milliseconds())
	return nil
}
