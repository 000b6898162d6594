//go:build linux

package main

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"pepcheck/ebpf/tracetest"
)

const clients, keySize = 16, 8

func (b *bench) server() error {
	server, err := b.build(tracetest.Server, "127.0.0.1:0")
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
	throughput := func() (float64, error) {
		ctx, cancel := context.WithTimeout(context.Background(), b.length)
		defer cancel()
		began := time.Now()
		answered, err := tracetest.Load(ctx, address, clients, keySize)
		return float64(answered) / time.Since(began).Seconds(), err
	}

	var rates [2][]float64
	var losses []float64
	for run := range b.runs {
		for side, target := range []*exec.Cmd{nil, server} {
			rate, err := whileTracing(b, target, throughput)
			if err != nil {
				return err
			}
			rates[side] = append(rates[side], rate)
		}
		losses = append(losses, 100*(1-rates[1][run]/rates[0][run]))
	}
	fmt.Println("| Requests a second | No tracer | Traced | Loss | Least and most |\n|---|--:|--:|--:|--:|")
	fmt.Printf("| %s, %d clients | %.0f | %.0f | %.1f%% | %.1f%% to %.1f%% |\n",
		tracetest.Server, clients, median(rates[0]), median(rates[1]), median(losses), slices.Min(losses), slices.Max(losses))
	return nil
}
