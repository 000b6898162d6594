//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"pepcheck/sched/rt/header"
)

const futexWait, futexWake = 128, 129

func futex(h *header.Header, op uintptr, value uint32) {
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(h)), op, uintptr(value), 0, 0, 0)
}

// The words that the workloads wait on. Without Magic, they are as a C program's.
var pepperWord, foreignWord = header.Header{Magic: header.Magic, Kind: header.Mutex}, header.Header{}

var workloads = []struct {
	title string
	calls int // in a batch
	run   func(calls int)
}{
	{"a system call that is no futex call", 10_000, repeat(func() { unix.Getppid() })},
	{"a wait that returns at once", 4000, repeat(func() { futex(&pepperWord, futexWait, 7) })},
	{"a wake with nobody asleep", 4000, repeat(func() { futex(&pepperWord, futexWake, 1) })},
	{"a wait and its wake, in Pepper", 1000, func(calls int) { handOver(&pepperWord, calls) }},
	{"a wait and its wake, in other code", 1000, func(calls int) { handOver(&foreignWord, calls) }},
}

func repeat(call func()) func(int) {
	return func(calls int) {
		for range calls {
			call()
		}
	}
}

// handOver passes a turn between two threads. They share one CPU, so that nothing
// overlaps and no CPU has to be woken.
func handOver(h *header.Header, calls int) {
	done := make(chan struct{})
	for turn := range uint32(2) {
		go func() {
			runtime.LockOSThread() // for good, so that the thread ends here with its affinity
			var first unix.CPUSet
			first.Set(0)
			if err := unix.SchedSetaffinity(0, &first); err != nil {
				log.Fatal(err)
			}
			for range calls / 2 {
				for h.Word.Load() != turn {
					futex(h, futexWait, 1-turn)
				}
				h.Word.Store(1 - turn)
				futex(h, futexWake, 1)
			}
			done <- struct{}{}
		}()
	}
	_, _ = <-done, <-done
}

// serveTimings answers each line of input with the nanoseconds of CPU time per call of each workload.
func serveTimings() {
	runtime.GOMAXPROCS(4) // so that a woken thread never waits for one of Go's processors
	for requests := bufio.NewScanner(os.Stdin); requests.Scan(); {
		var timings []float64
		for _, w := range workloads {
			batches := make([]float64, 25)
			for i := range batches {
				began := cpuTime(0)
				w.run(w.calls)
				batches[i] = float64(cpuTime(0)-began) / float64(w.calls)
			}
			timings = append(timings, median(batches))
		}
		if err := json.NewEncoder(os.Stdout).Encode(timings); err != nil {
			log.Fatal(err)
		}
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func calls(runs int) error {
	subject, bystander := self("-subject"), self("-subject")
	if _, _, err := start(bystander); err != nil {
		return err
	}
	defer stop(bystander)
	in, out, err := start(subject)
	if err != nil {
		return err
	}
	defer stop(subject)

	targets, answers := [...]*exec.Cmd{nil, bystander, subject}, json.NewDecoder(out)
	timings := make([][len(targets)][]float64, len(workloads))
	for range runs {
		for column, target := range targets {
			answer, err := whileTracing(target, func(*exec.Cmd) (answer []float64, err error) {
				if _, err = fmt.Fprintln(in); err == nil {
					err = answers.Decode(&answer)
				}
				return answer, err
			})
			if err != nil {
				return err
			}
			for row, ns := range answer {
				timings[row][column] = append(timings[row][column], ns)
			}
		}
	}
	fmt.Println("| Nanoseconds for | No tracer | Another process traced | Traced |\n|---|--:|--:|--:|")
	for row, w := range workloads {
		fmt.Printf("| %s | %.0f | %.0f | %.0f |\n", w.title, median(timings[row][0]), median(timings[row][1]), median(timings[row][2]))
	}
	return nil
}
