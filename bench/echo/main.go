// Echo measures a Pepper echo server, with a task for each connection, beside the
// same server in plain Go.
//
//	go run ./bench/echo [-connections N] [-rounds N] [-runs N] [-limit DURATION] [-keep DIR]
//
// It starts each server on a free loopback port, opens every connection, and then
// has each send a message and check the echo, round after round. The servers take
// turns, and each is given its best run. Each process needs a descriptor for every
// connection (ulimit -Hn).
package main

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"pepcheck/compiler"
	"pepcheck/compiler/native"
)

//go:embed testdata
var sources embed.FS

const messageSize = 64

// A load is what one run asks of a server.
type load struct {
	connections, rounds int
	limit               time.Duration
}

// A timing is the cost of one run.
type timing struct {
	wall time.Duration // of the rounds
	cpu  time.Duration // of the server's whole life
}

func main() {
	log.SetFlags(0)
	var l load
	flag.IntVar(&l.connections, "connections", 10_000, "how many connections are open at once")
	flag.IntVar(&l.rounds, "rounds", 30, "how many messages each sends")
	flag.DurationVar(&l.limit, "limit", time.Minute, "fail a run that takes longer")
	runs := flag.Int("runs", 3, "how often to run each server")
	keep := flag.String("keep", "", "leave the executables in this `folder`, for a profiler")
	flag.Parse()
	if l.connections < 1 || l.rounds < 1 || *runs < 1 {
		log.Fatal("-connections, -rounds and -runs must be at least 1")
	}
	if err := l.compare(*runs, *keep); err != nil {
		log.Fatal(err)
	}
}

func (l load) compare(runs int, dir string) (err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "pepcheck-bench-"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(dir) }()
	}
	names := [...]string{"Pepper", "Go"}
	paths := [...]string{filepath.Join(dir, "echo-pepper"), filepath.Join(dir, "echo-go")}
	if err := errors.Join(buildPepper(paths[0]), buildGo(paths[1])); err != nil {
		return err
	}
	var best [len(paths)]timing
	for range runs {
		for i, path := range paths {
			t, err := l.measure(path)
			if err != nil {
				return fmt.Errorf("%s: %w", names[i], err)
			}
			if best[i].wall == 0 || t.wall < best[i].wall {
				best[i] = t
			}
		}
	}
	fmt.Println("| Server | Connections | Round trips a second | Server CPU, µs each | Throughput against Go |\n|---|--:|--:|--:|--:|")
	for i, t := range best {
		trips := float64(l.connections * l.rounds)
		fmt.Printf("| %s | %d | %.0f | %.1f | %.2f |\n", names[i], l.connections,
			trips/t.wall.Seconds(), float64(t.cpu.Microseconds())/trips, best[1].wall.Seconds()/t.wall.Seconds())
	}
	return nil
}

func buildPepper(output string) error {
	text, err := sources.ReadFile("testdata/echo.pep")
	if err != nil {
		return err
	}
	program, diagnostics := compiler.CompileSource("echo.pep", string(text), compiler.Options{})
	if program == nil {
		return fmt.Errorf("%v: %s", diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
	binary, err := native.Build(context.Background(), program, native.Options{})
	if err != nil {
		return err
	}
	return binary.Install(output)
}

func buildGo(output string) error {
	text, err := sources.ReadFile("testdata/echo.go")
	if err == nil {
		err = os.WriteFile(output+".go", text, 0o666)
	}
	if err != nil {
		return err
	}
	cmd := exec.Command("go", "build", "-o", output, output+".go")
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

// measure starts a server, puts the load on it, and stops it.
func (l load) measure(path string) (t timing, err error) {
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
		t.cpu = server.ProcessState.UserTime() + server.ProcessState.SystemTime()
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
	return timing{wall: time.Since(start)}, err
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
