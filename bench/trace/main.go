//go:build linux

// Trace measures what `pepcheck trace` costs. Run it as root, from the project's
// top folder, on a machine that is doing nothing else:
//
//	go run ./bench/trace [-runs N] [-for D]   cost per call, and the example server's throughput
//	go run ./bench/trace -memory 10m          the tracer's memory over a long trace
//
// It prints Markdown tables. Traced and untraced runs take turns, and each figure
// is a median.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

type bench struct {
	dir    string // for executables
	runs   int
	length time.Duration
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.IntVar(&b.runs, "runs", 9, "how often to take each measurement")
	flag.DurationVar(&b.length, "for", 2*time.Second, "how long each run loads the server")
	memory := flag.Duration("memory", 0, "instead, watch the tracer's memory for this long")
	subject := flag.Bool("subject", false, "be the process whose calls are timed")
	flag.Parse()
	if *subject {
		serveTimings()
	} else if err := b.run(*memory); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(memory time.Duration) (err error) {
	if b.dir, err = os.MkdirTemp("", "pepcheck-bench-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.dir) }()
	b.runs = max(b.runs, 1)
	if output, err := exec.Command("go", "build", "-o", b.dir, "./cmd/pepcheck").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	if memory > 0 {
		return b.memory(memory)
	}
	if err := b.calls(); err != nil {
		return err
	}
	fmt.Println()
	return b.server()
}

func (b *bench) pepcheck(args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(b.dir, "pepcheck"), args...)
}

// build returns the command that runs a Pepper program.
func (b *bench) build(program string, args ...string) (*exec.Cmd, error) {
	path := filepath.Join(b.dir, "target")
	if output, err := b.pepcheck("build", program, "-o", path).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	return exec.Command(path, args...), nil
}

func stop(command *exec.Cmd) {
	_ = command.Process.Kill()
	_ = command.Wait()
}

// trace starts a tracer on a process, and returns once its probes are attached.
func (b *bench) trace(target *exec.Cmd) (*exec.Cmd, error) {
	tracer := b.pepcheck("trace", "--pid", strconv.Itoa(target.Process.Pid))
	tracer.Stderr = os.Stderr
	if err := tracer.Start(); err != nil {
		return nil, err
	}
	// The target's memory is the last thing that it opens.
	for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); {
		files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", tracer.Process.Pid))
		opened := slices.ContainsFunc(files, func(file string) bool {
			path, _ := os.Readlink(file)
			return strings.HasSuffix(path, "/mem")
		})
		if time.Sleep(200 * time.Millisecond); opened {
			return tracer, nil
		}
	}
	stop(tracer)
	return nil, fmt.Errorf("the tracer did not attach to %s", target.Path)
}

// whileTracing takes a measurement while target is traced, or if that is nil, nothing is.
func whileTracing[T any](b *bench, target *exec.Cmd, measure func() (T, error)) (result T, err error) {
	if target != nil {
		tracer, err := b.trace(target)
		if err != nil {
			return result, err
		}
		defer stop(tracer)
	}
	return measure()
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// start runs a command, and returns its standard input and output.
func start(command *exec.Cmd) (io.Writer, *bufio.Reader, error) {
	in, err := command.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	out, err := command.StdoutPipe()
	if err != nil {
		return nil, nil, err
	}
	return in, bufio.NewReader(out), command.Start()
}

func (b *bench) memory(length time.Duration) error {
	target, err := b.build("bench/trace/testdata/light.pep")
	if err == nil {
		err = target.Start()
	}
	if err != nil {
		return err
	}
	defer stop(target)
	tracer, err := b.trace(target)
	if err != nil {
		return err
	}
	defer stop(tracer)
	fmt.Println("| After | Resident, MiB |\n|---|--:|")
	for i := range time.Duration(10) {
		time.Sleep(length / 10)
		var size, resident int
		statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", tracer.Process.Pid))
		if _, err := fmt.Sscan(string(statm), &size, &resident); err != nil || resident == 0 {
			return errors.New("the tracer has ended")
		}
		fmt.Printf("| %v | %.1f |\n", (i+1)*length/10, float64(resident*os.Getpagesize())/(1<<20))
	}
	return nil
}
