//go:build linux

package trace

import (
	"flag"
	"fmt"
	"time"

	"pepcheck/bench/internal/harness"
	"pepcheck/ebpf/tracetest"
)

// Run is the subcommand.
func Run(flags *flag.FlagSet, args []string) error {
	runs := flags.Int("calls", 0, "time each kind of call in this many runs")
	serverTime := flags.Duration("server", 0, "measure the server's throughput for this long")
	tasksTime := flags.Duration("tasks", 0, "measure the job server's throughput for this long")
	window := flags.Duration("window", 300*time.Millisecond, "how long the server is traced at a time")
	control := flags.Bool("control", false, "trace an idle built program in place of the server, to check that no loss is found then")
	memoryTime := flags.Duration("memory", 0, "watch the tracer's memory for this long")
	subject := flags.Bool("subject", false, "be the process whose calls are timed")
	target := flags.Int("tracer", 0, "be the tracer of this process")
	harness.Parse(flags, args)
	switch {
	case *subject:
		serveTimings()
		return nil
	case *target != 0:
		serveTrace(*target)
		return nil
	case *runs <= 0 && *serverTime <= 0 && *tasksTime <= 0 && *memoryTime <= 0:
		*runs, *serverTime = 5, 30*time.Second
	}
	for _, part := range []struct {
		wanted  bool
		measure func() error
	}{
		{*runs > 0, func() error { return calls(*runs) }},
		{*serverTime > 0, func() error { return server(tracetest.Server, tracetest.Keys(keySize), *serverTime, *window, *control) }},
		{*tasksTime > 0, func() error { return tasks(*tasksTime, *window, *control) }},
		{*memoryTime > 0, func() error {
			return harness.InFolder("", func(folder string) error { return memory(*memoryTime, folder) })
		}},
	} {
		if !part.wanted {
			continue
		}
		if err := part.measure(); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}
