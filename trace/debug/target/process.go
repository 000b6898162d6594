// Package target holds a built Pepper program under Delve: it starts or attaches
// to the process, lets it run to one of the runtime's hooks, and reads its stacks
// and memory. It is the only package that imports Delve.
//
// Nothing here calls a function in the process, and only Memory.Set writes to
// it, so looking never changes a run.
//
// Delve waits for any child of ours, so while a Process runs or closes, there must
// be no other, nor any child whose end somebody else waits for.
package target

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/go-delve/delve/pkg/goversion"
	"github.com/go-delve/delve/pkg/proc"

	"pepcheck/internal/crash"
	"pepcheck/sched"
)

// Runtime is the import path of the runtime of built programs.
var Runtime = sched.Module + "/sched/rt"

// A Process is a stopped program. It is not safe for concurrent use.
type Process struct {
	group    *proc.TargetGroup
	launched bool
	hooks    map[uint64]Halt // by address
	fault    error           // the first read or write that failed
}

// A Halt is why a process has stopped.
type Halt int

// The halts. The first three are the runtime's hooks.
const (
	Stop        Halt = iota // at a moment that rt.Debug asked for
	Failure                 // a bug is about to end the process
	End                     // a deterministic run is about to end
	Interrupted             // anywhere, because the context ended
	Exited
)

var hookNames = map[Halt]string{Stop: "onStop", Failure: "onFailure", End: "onEnd"}

// Launch starts an executable with some more environment variables, and stops it
// before its first instruction. Its output goes to two new files.
func Launch(executable string, variables map[string]string, stdout, stderr string) (*Process, error) {
	// Delve passes on only our own environment.
	for name, value := range variables {
		if old, set := os.LookupEnv(name); set {
			defer func() { _ = os.Setenv(name, old) }()
		} else {
			defer func() { _ = os.Unsetenv(name) }()
		}
		if err := os.Setenv(name, value); err != nil {
			return nil, err
		}
	}
	group, err := launch(executable, stdout, stderr)
	if err != nil {
		return nil, fmt.Errorf("cannot start the program in the debugger: %w", explain(err, 0))
	}
	return prepare(&Process{group: group, launched: true})
}

// ErrForeign says that a process cannot be debugged as a Pepper program.
var ErrForeign = errors.New("it is not a program from 'pepcheck build' with its debug information")

// Attach stops a running program.
func Attach(pid int) (*Process, error) {
	err := recognise(pid)
	var p *Process
	if err == nil {
		var group *proc.TargetGroup
		if group, err = attach(pid); err == nil {
			p, err = prepare(&Process{group: group})
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot attach to process %d: %w", pid, explain(err, pid))
	}
	return p, nil
}

// prepare finds the hooks, and closes p if it cannot.
func prepare(p *Process) (*Process, error) {
	p.hooks = map[uint64]Halt{}
	for halt, name := range hookNames {
		found := p.group.Selected.BinInfo().LookupFunc()[Runtime+"."+name]
		if len(found) == 0 {
			return nil, errors.Join(ErrForeign, p.Close())
		}
		p.hooks[found[0].Entry] = halt
		if _, err := p.group.Selected.SetBreakpoint(int(halt)+1, found[0].Entry, proc.UserBreakpoint, nil); err != nil {
			return nil, errors.Join(err, p.Close())
		}
	}
	return p, nil
}

// Caveat says so if Delve does not know the Go that built the program, and is otherwise "".
func (p *Process) Caveat() string { return caveat(p.group.Selected.BinInfo().Producer()) }

func caveat(producer string) string {
	built := goversion.ParseProducer(producer)
	newest := goversion.GoVersion{Major: goversion.MaxSupportedVersionOfGoMajor, Minor: goversion.MaxSupportedVersionOfGoMinor}
	if built.Major < newest.Major || built.Major == newest.Major && built.Minor <= newest.Minor {
		return ""
	}
	return fmt.Sprintf("warning: the program was built with Go %d.%d, and this debugger knows Go only up to %d.%d, so stacks and values may be wrong; "+
		"put Go %[3]d.%[4]d first on your PATH, or upgrade pepcheck", built.Major, built.Minor, newest.Major, newest.Minor)
}

// Pid returns the process's id.
func (p *Process) Pid() int { return p.group.Selected.Pid() }

// Close kills a process that was launched, and lets one that was attached to run on.
func (p *Process) Close() error { return p.group.Detach(p.launched) }

// Continue lets the process run until it halts.
func (p *Process) Continue(ctx context.Context) (Halt, error) {
	for {
		err := p.resume(ctx)
		if errors.As(err, new(proc.ErrProcessExited)) {
			return Exited, nil
		} else if err != nil {
			return 0, err
		}
		for _, thread := range p.group.ThreadList() {
			if hit := thread.Breakpoint(); hit.Breakpoint != nil && hit.Active {
				if halt, ours := p.hooks[hit.Addr]; ours {
					return halt, p.group.Selected.SwitchThread(thread.ThreadID())
				}
			}
		}
		if ctx.Err() != nil {
			return Interrupted, nil
		}
	}
}

func (p *Process) resume(ctx context.Context) error {
	// Delve forgets a request to stop that comes before the process runs.
	running, over := make(chan struct{}), make(chan struct{})
	p.group.ResumeNotify(running)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		defer crash.Guard()
		for _, event := range []<-chan struct{}{running, ctx.Done()} {
			select {
			case <-event:
			case <-over:
				return
			}
		}
		_ = p.group.RequestManualStop() // it fails only if the process has gone
	})
	defer watcher.Wait()
	defer close(over)
	return p.group.Continue()
}

// Fault returns the first error since the last call, from any use of a Memory.
func (p *Process) Fault() (err error) {
	err, p.fault = p.fault, nil
	return err
}

func (p *Process) fail(err error) {
	if p.fault == nil {
		p.fault = err
	}
}

// Global returns a variable of one of the program's packages.
func (p *Process) Global(pkg, name string) Memory {
	return p.evaluate(fmt.Sprintf("%q.%s", pkg, name))
}

func (p *Process) evaluate(expression string) Memory {
	t := p.group.Selected
	scope, err := proc.ThreadScope(t, t.CurrentThread())
	var v *proc.Variable
	if err == nil {
		v, err = scope.EvalExpression(expression, proc.LoadConfig{})
	}
	if err != nil {
		p.fail(err)
		return Memory{process: p}
	}
	return p.memoryOf(v)
}
