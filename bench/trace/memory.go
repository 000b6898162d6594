//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// memory watches the real command while it traces a program whose threads and locks come and go.
func memory(length time.Duration) error {
	dir, err := os.MkdirTemp("", "pepcheck-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if output, err := exec.Command("go", "build", "-o", dir, "./cmd/pepcheck").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	target, err := pepper("bench/trace/testdata/light.pep")
	if err == nil {
		_, _, err = start(target)
	}
	if err != nil {
		return err
	}
	defer stop(target)
	tracer := exec.Command(filepath.Join(dir, "pepcheck"), "trace", "--pid", strconv.Itoa(target.Process.Pid))
	if _, _, err := start(tracer); err != nil {
		return err
	}
	defer stop(tracer)
	fmt.Println("| After | Resident, MiB | CPU time so far |\n|---|--:|--:|")
	for i := range time.Duration(10) {
		time.Sleep(length / 10)
		var size, resident int
		statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", tracer.Process.Pid))
		if _, err := fmt.Sscan(string(statm), &size, &resident); err != nil || resident == 0 {
			return errors.New("the tracer has ended")
		}
		fmt.Printf("| %v | %.1f | %v |\n", (i+1)*length/10, float64(resident*os.Getpagesize())/(1<<20), cpuTime(tracer.Process.Pid).Round(time.Millisecond))
	}
	return nil
}
