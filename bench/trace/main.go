//go:build linux

// Trace measures what `pepcheck trace` costs, and prints Markdown tables. Run it as
// root, from the project's top folder, on a machine that is doing nothing else:
//
//	go run ./bench/trace               the first two of these, briefly
//	go run ./bench/trace -calls 9      the cost of each kind of call, as the median of so many runs
//	go run ./bench/trace -server 3m    the example server's loss of throughput, measured for so long
//	go run ./bench/trace -tasks 2m     the same for a job server made of tasks, and its loss with no tracer
//	go run ./bench/trace -memory 10m   the tracer's memory over so long a trace
package main

import (
	"flag"
	"fmt"
	"log"
	"time"

	"pepcheck/ebpf/tracetest"
)

func main() {
	log.SetFlags(0)
	runs := flag.Int("calls", 0, "time each kind of call in this many runs")
	serverTime := flag.Duration("server", 0, "measure the server's throughput for this long")
	tasksTime := flag.Duration("tasks", 0, "measure the job server's throughput for this long")
	window := flag.Duration("window", 300*time.Millisecond, "how long the server is traced at a time")
	control := flag.Bool("control", false, "trace an idle built program in place of the server, to check that no loss is found then")
	memoryTime := flag.Duration("memory", 0, "watch the tracer's memory for this long")
	subject := flag.Bool("subject", false, "be the process whose calls are timed")
	target := flag.Int("tracer", 0, "be the tracer of this process")
	flag.Parse()
	switch {
	case *subject:
		serveTimings()
		return
	case *target != 0:
		serveTrace(*target)
		return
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
		{*memoryTime > 0, func() error { return memory(*memoryTime) }},
	} {
		if !part.wanted {
			continue
		}
		if err := part.measure(); err != nil {
			log.Fatal(err)
		}
		fmt.Println()
	}
}
