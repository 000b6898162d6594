// Package echo measures a Pepper echo server, with a task for each connection, beside the
// same server in plain Go.
//
//	go run ./bench echo [-connections N] [-rounds N] [-runs N] [-limit DURATION] [-keep DIR]
//
// It starts each server on a free loopback port, opens every connection, and then
// has each send a message and check the echo, round after round. The servers take
// turns, and each is given its best figures. Each process needs a descriptor for every
// connection (ulimit -Hn).
package echo

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"pepcheck/bench/internal/harness"
)

//go:embed testdata
var sources embed.FS

const messageSize = 64

// A load is what one run asks of a server.
type load struct {
	connections, rounds int
	limit               time.Duration
}

// Run is the subcommand.
func Run(flags *flag.FlagSet, args []string) error {
	var l load
	var runs int
	harness.Count(flags, &l.connections, "connections", 10_000, "how many connections are open at once")
	harness.Count(flags, &l.rounds, "rounds", 30, "how many messages each sends")
	harness.Count(flags, &runs, "runs", 3, "how often to run each server")
	flags.DurationVar(&l.limit, "limit", time.Minute, "fail a run that takes longer")
	keep := flags.String("keep", "", "leave the executables in this `folder`, for a profiler")
	harness.Parse(flags, args)
	return harness.InFolder(*keep, func(folder string) error { return l.compare(runs, folder) })
}

func (l load) compare(runs int, folder string) error {
	ours, theirs := filepath.Join(folder, "echo-pepper"), filepath.Join(folder, "echo-go")
	if err := errors.Join(harness.Build(sources, "testdata/echo.pep", ours), harness.Build(sources, "testdata/echo.go", theirs)); err != nil {
		return err
	}
	serving := func(path string) func() (harness.Cost, error) {
		return func() (harness.Cost, error) {
			cost, err := l.measure(path)
			if err != nil {
				err = fmt.Errorf("%s: %w", filepath.Base(path), err)
			}
			return cost, err
		}
	}
	costs, err := harness.InTurns(runs, serving(ours), serving(theirs))
	if err != nil {
		return err
	}
	harness.Header(1, "Server", "Connections", "Round trips a second", "Server CPU, µs each", "Throughput against Go")
	for i, name := range []string{"Pepper", "Go"} {
		c, trips := costs[i], float64(l.connections*l.rounds)
		harness.Row(name, strconv.Itoa(l.connections), fmt.Sprintf("%.0f", trips/c.Wall.Seconds()),
			fmt.Sprintf("%.1f", float64(c.CPU.Microseconds())/trips), harness.Ratio("%.2f", costs[1].Wall, c.Wall))
	}
	return nil
}

// measure starts a server, puts the load on it, and stops it. The wall time is that
// of the rounds, and the CPU time that of the server's whole life.
func (l load) measure(path string) (t harness.Cost, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), l.limit)
	defer cancel()
	server := exec.CommandContext(ctx, path)
	server.Env, server.Stderr = append(server.Environ(), "PEP_SCHED=os"), os.Stderr
	output, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return t, err
	}
	var conns []*net.TCPConn
	defer func() {
		err = cmp.Or(ctx.Err(), err)
		cancel()
		_ = server.Wait() // it reports the kill
		t = harness.CostOf(server.ProcessState, t.Wall)
		for _, conn := range conns {
			_ = conn.SetLinger(0) // or the ports would linger into the next run
			_ = conn.Close()
		}
	}()

	var printed string
	if _, err := fmt.Fscanln(output, &printed); err != nil {
		return t, fmt.Errorf("reading the server's address: %w", err)
	}
	address, err := netip.ParseAddrPort(printed)
	if err != nil || !address.Addr().IsLoopback() {
		return t, fmt.Errorf("the server printed %q, not a loopback address", printed)
	}
	for len(conns) < l.connections {
		conn, err := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(address))
		if err != nil {
			return t, err
		}
		conns = append(conns, conn)
	}
	// One round shows that the server has taken every connection.
	if err := exchange(conns, 1); err != nil {
		return t, err
	}
	start := time.Now()
	err = exchange(conns, l.rounds)
	return harness.Cost{Wall: time.Since(start)}, err
}

// exchange runs the rounds on all connections at once, and returns the first error.
func exchange(conns []*net.TCPConn, rounds int) error {
	failures := make([]error, len(conns))
	var group sync.WaitGroup
	for i, conn := range conns {
		group.Go(func() { failures[i] = converse(conn, fmt.Appendf(nil, "%0*d", messageSize, i), rounds) })
	}
	group.Wait()
	return cmp.Or(failures...)
}

func converse(conn *net.TCPConn, message []byte, rounds int) error {
	echo := make([]byte, len(message))
	for round := range rounds {
		message[0] = byte(round)
		if _, err := conn.Write(message); err != nil {
			return err
		}
		if _, err := io.ReadFull(conn, echo); err != nil {
			return err
		}
		if !bytes.Equal(echo, message) {
			return fmt.Errorf("sent %q, and got back %q", message, echo)
		}
	}
	return nil
}
