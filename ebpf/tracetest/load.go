package tracetest

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
)

// The servers, from the project's top folder. Given an address, each serves there.
const (
	Server    = "examples/kv_server_fixed.pep"
	JobServer = "ebpf/testdata/services/jobq/serve.pep"
)

// Address reads where a server listens from its output.
func Address(output io.Reader) (string, error) {
	line, err := bufio.NewReader(output).ReadString('\n')
	_, address, _ := strings.Cut(line, "listening on ")
	return strings.TrimSpace(address), err
}

// A Script gives a client's request number i, which follows an answer. Both are whole lines.
type Script func(i int, answer []byte) string

// Keys is a Script for Server, which hashes keys while it holds their locks. So the longer
// they are, the more it contends.
func Keys(size int) Script {
	low, high := strings.Repeat("a", size), strings.Repeat("z", size)
	requests := []string{"GET " + low + "\n", "SET " + high + " blue\n", "SWAP " + low + " " + high + "\n", "SWAP " + high + " " + low + "\n"}
	return func(i int, _ []byte) string { return requests[i%len(requests)] }
}

// Jobs is a Script for JobServer, which submits a job and then waits for it.
func Jobs(payload string) Script {
	submit := "SUBMIT " + payload + "\n"
	return func(i int, answer []byte) string {
		if i%2 == 0 {
			return submit
		}
		return "WAIT " + strings.TrimPrefix(string(answer), "OK ")
	}
}

// Load keeps a server busy until ctx ends, and counts the requests that it answers. Each
// client has one request under way.
func Load(ctx context.Context, address string, clients int, script Script, answered *atomic.Int64) error {
	var group sync.WaitGroup
	failures := make([]error, clients)
	for i := range clients {
		group.Go(func() {
			if err := client(ctx, address, script, answered); ctx.Err() == nil {
				failures[i] = err
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

func client(ctx context.Context, address string, script Script, answered *atomic.Int64) error {
	connection, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = connection.Close() }) // which also ends a wait for a server that hangs
	var answer []byte
	for i, answers := 0, bufio.NewReader(connection); ; i++ {
		if _, err := io.WriteString(connection, script(i, answer)); err != nil {
			return err
		}
		if answer, err = answers.ReadSlice('\n'); err != nil {
			return err
		}
		answered.Add(1)
	}
}
