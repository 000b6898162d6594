//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"pepcheck/ebpf/tracetest"
)

const clients, keySize = 16, 8

// settling is left out before each window, for the kernel to finish with a tracer's start or end.
const settling = 30 * time.Millisecond

// server keeps one server under one load, and traces it in many short windows. Each
// is compared with the half windows just before and after it, so drift cancels.
func server(length, window time.Duration, control bool) error {
	server, err := pepper(tracetest.Server, "127.0.0.1:0")
	if err != nil {
		return err
	}
	_, out, err := start(server)
	if err != nil {
		return err
	}
	defer stop(server)
	address, err := tracetest.Address(out)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var answered atomic.Int64
	loaded := make(chan error, 1)
	go func() { loaded <- tracetest.Load(ctx, address, clients, keySize, &answered) }()
	measure := func(d time.Duration) pace {
		time.Sleep(settling)
		before, spent, began := answered.Load(), cpuTime(server.Process.Pid), time.Now()
		time.Sleep(d)
		requests := float64(answered.Load() - before)
		return pace{requests / time.Since(began).Seconds(), requests / (cpuTime(server.Process.Pid) - spent).Seconds()}
	}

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
	var byWall, byCPU comparison
	for end := time.Now().Add(length); time.Now().Before(end) || len(byWall.changes) < fewestSamples; {
		before := measure(window / 2)
		during, err := whileTracing(target, func(*exec.Cmd) (pace, error) { return measure(window), nil })
		if err != nil {
			return err
		}
		after := measure(window / 2)
		if len(loaded) > 0 {
			return errors.Join(errors.New("the load has ended"), <-loaded)
		} else if min(before.wall, during.wall, after.wall) > 0 { // else the machine stood still
			byWall.add(before.wall, during.wall, after.wall)
			byCPU.add(before.cpu, during.cpu, after.cpu)
		}
	}
	cancel()
	if err := <-loaded; err != nil {
		return err
	}
	fmt.Printf("| %s, %d clients | No tracer | Traced | Loss | 95%% interval | Windows |\n|---|--:|--:|--:|--:|--:|\n", tracetest.Server, clients)
	byWall.print("Requests a second")
	byCPU.print("Requests a second of the server's CPU time")
	fmt.Printf("\nBesides, the tracer's reports take %.2f%% of the machine's CPU time.\n", reporting)
	return nil
}

// A pace is the requests answered in a second. The clients share the machine; counting
// the server's CPU time leaves them out.
type pace struct{ wall, cpu float64 }

type comparison struct{ untraced, traced, changes []float64 }

func (c *comparison) add(before, during, after float64) {
	around := (before + after) / 2
	c.untraced, c.traced, c.changes = append(c.untraced, around), append(c.traced, during), append(c.changes, math.Log(during/around))
}

func (c *comparison) print(name string) {
	loss := func(change float64) float64 { return 100 * (1 - math.Exp(change)) }
	low, middle, high := centre(c.changes)
	fmt.Printf("| %s | %.0f | %.0f | %.1f%% | %.1f%% to %.1f%% | %d |\n",
		name, median(c.untraced), median(c.traced), loss(middle), loss(high), loss(low), len(c.changes))
}

const fewestSamples = 10

// centre returns the Hodges-Lehmann estimate of where samples lie, between the ends of its
// 95% confidence interval. It is nearly as sharp as the mean, and a stall hardly moves it.
func centre(samples []float64) (low, middle, high float64) {
	var means []float64
	for i, a := range samples {
		for _, b := range samples[i:] {
			means = append(means, (a+b)/2)
		}
	}
	slices.Sort(means)
	n := float64(len(samples))
	outside := int(n*(n+1)/4 - 1.96*math.Sqrt(n*(n+1)*(2*n+1)/24)) // by Wilcoxon's signed ranks
	return means[outside], median(means), means[len(means)-1-outside]
}
