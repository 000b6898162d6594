package tracetest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
)

// Server is the example key-value server, from the project's top folder. Given an
// address, it serves there.
const Server = "examples/kv_server_fixed.pep"

// Address reads where the server listens from its output.
func Address(output io.Reader) (address string, err error) {
	_, err = fmt.Fscanf(output, "listening on %s\n", &address)
	return address, err
}

// Load keeps the server busy until ctx ends, and counts the requests that it
// answers. Each client has one request under way. The server hashes keys while it
// holds their locks, so the longer they are, the more it contends.
func Load(ctx context.Context, address string, clients, keySize int, answered *atomic.Int64) error {
	low, high := strings.Repeat("a", keySize), strings.Repeat("z", keySize)
	requests := []string{"GET " + low + "\n", "SET " + high + " blue\n", "SWAP " + low + " " + high + "\n", "SWAP " + high + " " + low + "\n"}
	var group sync.WaitGroup
	failures := make([]error, clients)
	for i := range clients {
		group.Go(func() { failures[i] = client(ctx, address, requests, answered) })
	}
	group.Wait()
	return errors.Join(failures...)
}

func client(ctx context.Context, address string, requests []string, answered *atomic.Int64) error {
	connection, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close() }()
	for i, answers := 0, bufio.NewReader(connection); ctx.Err() == nil; i++ {
		if _, err := io.WriteString(connection, requests[i%len(requests)]); err != nil {
			return err
		}
		if _, err := answers.ReadSlice('\n'); err != nil {
			return err
		}
		answered.Add(1)
	}
	return nil
}
