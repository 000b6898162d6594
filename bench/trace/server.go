//go:build linux

package trace

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"runtime"
	"sync/atomic"
	"time"

	"pepcheck/bench/internal/harness"
	"pepcheck/ebpf/tracetest"
)

const (
	clients, keySize = 16, 8
	loopback         = "127.0.0.1:0"
)

// settling is left out before each window, for the kernel to finish with a tracer's start or end.
const settling = 30 * time.Millisecond

// A service is a server under load.
type service struct {
	*exec.Cmd
	answered atomic.Int64
	cancel   context.CancelFunc
	loaded   chan error // has a value once the load has ended
}

func serve(command *exec.Cmd, script tracetest.Script) (*service, error) {
	_, out, err := start(command)
	if err != nil {
		return nil, err
	}
	address, err := tracetest.Address(out)
	if err != nil {
		stop(command)
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &service{Cmd: command, cancel: cancel, loaded: make(chan error, 1)}
	go func() { s.loaded <- tracetest.Load(ctx, address, clients, script, &s.answered) }()
	return s, nil
}

func (s *service) close() error {
	s.cancel()
	defer stop(s.Cmd)
	return <-s.loaded
}

func (s *service) measure(d time.Duration) pace {
	time.Sleep(settling)
	before, spent, began := s.answered.Load(), cpuTime(s.Process.Pid), time.Now()
	time.Sleep(d)
	requests := float64(s.answered.Load() - before)
	return pace{requests / time.Since(began).Seconds(), requests / (cpuTime(s.Process.Pid) - spent).Seconds()}
}

// server keeps one server under one load, and traces it in many short windows. Each
// is compared with the half windows just before and after it, so drift cancels.
func server(file string, script tracetest.Script, length, window time.Duration, control bool) (err error) {
	server, err := pepper(file, loopback)
	if err != nil {
		return err
	}
	s, err := serve(server, script)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()

	// The tracer makes a report each second, which a short window misses.
	reporting, err := whileTracing(server, func(tracer *exec.Cmd) (float64, error) {
		const span = 4 * time.Second
		time.Sleep(time.Second / 2)
		before := cpuTime(tracer.Process.Pid)
		time.Sleep(span)
		return 100 * float64(cpuTime(tracer.Process.Pid)-before) / float64(span) / float64(runtime.NumCPU()), nil
	})
	if err != nil {
		return err
	}
	target := server
	if control {
		if target, err = pepper(handover); err != nil {
			return err
		}
		if _, _, err := start(target); err != nil {
			return err
		}
		defer stop(target)
	}
	var c comparisons
	for end := time.Now().Add(length); time.Now().Before(end) || c.tooFew(); {
		before := s.measure(window / 2)
		during, err := whileTracing(target, func(*exec.Cmd) (pace, error) { return s.measure(window), nil })
		if err != nil {
			return err
		}
		if c.add(before, during, s.measure(window/2)); len(s.loaded) > 0 {
			return errors.New("the load has ended")
		}
	}
	c.print(fmt.Sprintf("%s, %d clients", file, clients), "No tracer", "Traced")
	fmt.Printf("\nBesides, the tracer's reports take %.2f%% of the machine's CPU time.\n", reporting)
	return nil
}

// A pace is the requests answered in a second. The clients share the machine; counting
// the server's CPU time leaves them out.
type pace struct{ wall, cpu float64 }

// comparisons are those of both parts of a pace.
type comparisons struct{ byWall, byCPU comparison }

func (c *comparisons) add(before, during, after pace) {
	if min(before.wall, during.wall, after.wall) > 0 { // else the machine stood still
		c.byWall.add(before.wall, during.wall, after.wall)
		c.byCPU.add(before.cpu, during.cpu, after.cpu)
	}
}

func (c *comparisons) tooFew() bool { return len(c.byWall.changes) < fewestSamples }

func (c *comparisons) print(title, around, during string) {
	harness.Header(1, title, around, during, "Loss", "95% interval", "Windows")
	c.byWall.print("Requests a second")
	c.byCPU.print("Requests a second of the server's CPU time")
}

type comparison struct{ untraced, traced, changes []float64 }

func (c *comparison) add(before, during, after float64) {
	around := (before + after) / 2
	c.untraced, c.traced, c.changes = append(c.untraced, around), append(c.traced, during), append(c.changes, math.Log(during/around))
}

func (c *comparison) print(name string) {
	loss := func(change float64) string { return fmt.Sprintf("%.1f%%", 100*(1-math.Exp(change))) }
	low, middle, high := harness.Centre(c.changes)
	harness.Row(name, medianCell(c.untraced), medianCell(c.traced), loss(middle), loss(high)+" to "+loss(low), fmt.Sprint(len(c.changes)))
}

const fewestSamples = 10
