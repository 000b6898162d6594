//go:build linux

package trace

import (
	"fmt"
	"os/exec"
	"time"

	"pepcheck/ebpf/tracetest"
	"pepcheck/internal/ir"
)

// tasks measures what the job server loses while it is traced, and what it loses by
// being ready for that.
func tasks(length, window time.Duration, control bool) error {
	script := tracetest.Jobs("plain")
	if err := server(tracetest.JobServer, script, length*3/5, window, control); err != nil {
		return err
	}
	ready, err := pepper(tracetest.JobServer)
	if err != nil {
		return err
	}
	bare, err := pepperWith(withoutTraces, tracetest.JobServer)
	if err != nil {
		return err
	}
	// Two processes of one program differ by some percent, so each window has a new one.
	run := func(program *exec.Cmd, d time.Duration) (pace, error) {
		s, err := serve(exec.Command(program.Path, loopback), script)
		if err != nil {
			return pace{}, err
		}
		measured := s.measure(d)
		return measured, s.close()
	}
	var c comparisons
	for end := time.Now().Add(length * 2 / 5); time.Now().Before(end) || c.tooFew(); {
		var paces [3]pace
		for i, program := range []*exec.Cmd{bare, ready, bare} {
			if paces[i], err = run(program, window/3); err != nil {
				return err
			}
		}
		c.add(paces[0], paces[1], paces[2])
	}
	fmt.Println()
	c.print("With no tracer", "Built without what it tells one", "As built")
	return nil
}

// withoutTraces leaves out all that the library says only for a tracer.
func withoutTraces(program *ir.Program) {
	for _, function := range program.Funcs {
		ir.Walk(function.Body, func(s ir.Stmt) {
			if builtin, is := s.(*ir.Builtin); is && builtin.Op == ir.Trace {
				builtin.Op, builtin.Args = ir.Note, builtin.Args[:1] // which built programs ignore
			}
		})
	}
}
