//go:build linux

package trace

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"pepcheck/bench/internal/harness"
)

const futexWait, futexWake = 128, 129

var word atomic.Uint32

func futex(op uintptr, value uint32) {
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&word)), op, uintptr(value), 0, 0, 0)
}

var workloads = []struct {
	title string
	calls int // in a batch
	run   func(calls int)
}{
	{"a system call that is no futex call", 10_000, repeat(func() { unix.Getppid() })},
	{"a wait that returns at once", 4000, repeat(func() { futex(futexWait, 7) })},
	{"a wake with nobody asleep", 4000, repeat(func() { futex(futexWake, 1) })},
	{"a wait and its wake", 1000, handOver},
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
func handOver(calls int) {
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
				for word.Load() != turn {
					futex(futexWait, 1-turn)
				}
				word.Store(1 - turn)
				futex(futexWake, 1)
			}
			done <- struct{}{}
		}()
	}
	_, _ = <-done, <-done
}

// perCall returns the nanoseconds of a process's CPU time for each call, in the median batch.
func perCall(pid, calls int, run func(calls int)) float64 {
	batches := make([]float64, 25)
	for i := range batches {
		began := cpuTime(pid)
		run(calls)
		batches[i] = float64(cpuTime(pid)-began) / float64(calls)
	}
	return harness.Median(batches)
}

// serveTimings answers each line of input with the nanoseconds of CPU time per call of each workload.
func serveTimings() {
	runtime.GOMAXPROCS(4) // so that a woken thread never waits for one of Go's processors
	for requests := bufio.NewScanner(os.Stdin); requests.Scan(); {
		var timings []float64
		for _, w := range workloads {
			timings = append(timings, perCall(0, w.calls, w.run))
		}
		if err := json.NewEncoder(os.Stdout).Encode(timings); err != nil {
			log.Fatal(err)
		}
	}
}

func medianCell(values []float64) string { return fmt.Sprintf("%.0f", harness.Median(values)) }

const handover = "ebpf/testdata/handover.pep"

// timePepper returns the nanoseconds of CPU time for each pass of handover.pep.
func timePepper(pid int, in io.Writer, out *bufio.Reader) (ns float64, err error) {
	ns = perCall(pid, 1000, func(passes int) {
		_, _ = fmt.Fprintln(in, passes) // if it has ended, so has its output, for good
		_, err = out.ReadString('\n')
	})
	return ns, err
}

func calls(runs int) error {
	program, err := pepper(handover)
	if err != nil {
		return err
	}
	built, other, bystander := exec.Command("taskset", "1", program.Path), self("-subject"), self("-subject")
	if _, _, err := start(bystander); err != nil {
		return err
	}
	defer stop(bystander)
	builtIn, builtOut, err := start(built)
	if err != nil {
		return err
	}
	defer stop(built)
	in, out, err := start(other)
	if err != nil {
		return err
	}
	defer stop(other)

	targets, answers := [...]*exec.Cmd{nil, bystander, other, built}, json.NewDecoder(out)
	timeBoth := func(*exec.Cmd) (answer []float64, err error) {
		_, _ = fmt.Fprintln(in)
		if err := answers.Decode(&answer); err != nil {
			return nil, err
		}
		pass, err := timePepper(built.Process.Pid, builtIn, builtOut)
		return append(answer, pass), err
	}
	timings := make([][len(targets)][]float64, len(workloads)+1)
	for range runs {
		for column, target := range targets {
			answer, err := whileTracing(target, timeBoth)
			if err != nil {
				return err
			}
			for row, ns := range answer {
				timings[row][column] = append(timings[row][column], ns)
			}
		}
	}
	harness.Header(1, "Nanoseconds for", "No tracer", "A third process traced", "The other program traced", "The built program traced")
	for row, columns := range timings {
		cells := []string{"built program: a wait and its wake"}
		if row < len(workloads) {
			cells[0] = "other program: " + workloads[row].title
		}
		for _, column := range columns {
			cells = append(cells, medianCell(column))
		}
		harness.Row(cells...)
	}
	return nil
}
