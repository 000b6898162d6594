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
	rate := func(d time.Duration) float64 {
		time.Sleep(settling)
		before, began := answered.Load(), time.Now()
		time.Sleep(d)
		return float64(answered.Load()-before) / time.Since(began).Seconds()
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
		target = nil
	}
	var untraced, traced, changes []float64
	for end := time.Now().Add(length); time.Now().Before(end) || len(changes) < fewestSamples; {
		before := rate(window / 2)
		during, err := whileTracing(target, func(*exec.Cmd) (float64, error) { return rate(window), nil })
		if err != nil {
			return err
		}
		around := (before + rate(window/2)) / 2
		if len(loaded) > 0 {
			return errors.Join(errors.New("the load has ended"), <-loaded)
		} else if during > 0 && around > 0 { // else the machine stood still
			untraced, traced, changes = append(untraced, around), append(traced, during), append(changes, math.Log(during/around))
		}
	}
	cancel()
	if err := <-loaded; err != nil {
		return err
	}
	loss := func(change float64) float64 { return 100 * (1 - math.Exp(change)) }
	low, middle, high := centre(changes)
	fmt.Println("| Requests a second | No tracer | Traced | Loss | 95% interval | Windows |\n|---|--:|--:|--:|--:|--:|")
	fmt.Printf("| %s, %d clients | %.0f | %.0f | %.1f%% | %.1f%% to %.1f%% | %d |\n",
		tracetest.Server, clients, median(untraced), median(traced), loss(middle), loss(high), loss(low), len(changes))
	fmt.Printf("\nBesides, the tracer's reports take %.2f%% of the machine's CPU time.\n", reporting)
	return nil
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
