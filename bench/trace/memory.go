//go:build linux

package trace

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"

	"pepcheck/bench/internal/harness"
)

// memory watches the real command while it traces a program whose threads and locks come and go.
func memory(length time.Duration, folder string) error {
	pepcheck, err := harness.Pepcheck("", folder)
	if err != nil {
		return err
	}
	target, err := pepper("bench/trace/testdata/light.pep")
	if err == nil {
		_, _, err = start(target)
	}
	if err != nil {
		return err
	}
	defer stop(target)
	tracer := exec.Command(pepcheck, "trace", "--pid", strconv.Itoa(target.Process.Pid))
	if _, _, err := start(tracer); err != nil {
		return err
	}
	defer stop(tracer)
	harness.Header(1, "After", "Resident, MiB", "CPU time so far")
	for i := range time.Duration(10) {
		time.Sleep(length / 10)
		var size, resident int
		statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", tracer.Process.Pid))
		if _, err := fmt.Sscan(string(statm), &size, &resident); err != nil || resident == 0 {
			return errors.New("the tracer has ended")
		}
		harness.Row(((i + 1) * length / 10).String(), fmt.Sprintf("%.1f", float64(resident*os.Getpagesize())/(1<<20)),
			cpuTime(tracer.Process.Pid).Round(time.Millisecond).String())
	}
	return nil
}
