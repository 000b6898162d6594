package target

import (
	"cmp"
	"strings"

	"github.com/go-delve/delve/pkg/proc"

	"pepcheck/compiler/gogen/mangle"
)

// A Stack is that of one Pepper thread or fiber. It is good until the process runs.
type Stack struct {
	Thread Memory  // its rt.Thread
	Frames []Frame // only those of the user's code, innermost first

	Current   bool   // the process has halted on it
	Suspended bool   // a fiber that waits to be resumed
	Futex     Memory // the header.Header that its OS thread sleeps on, if any
}

// A Frame is a call of one of the user's functions.
type Frame struct {
	Function string // its Go identifier
	File     string // as in the line table
	Line     int

	process *Process
	g       *proc.G
	frames  []proc.Stackframe // this one and its callers
}

// Stacks returns the stack of each thread and fiber that has started and not finished.
func (p *Process) Stacks() ([]Stack, error) {
	all, _, err := proc.GoroutinesInfo(p.group.Selected, 0, 0)
	if err != nil {
		return nil, err
	}
	var stacks []Stack
	for _, g := range all {
		if g.Unreadable != nil {
			continue
		}
		// Delve allocates room for all the frames that it is asked for.
		var frames []proc.Stackframe
		for depth, cut := 32, true; cut; depth *= 10 {
			if frames, err = proc.GoroutineStacktrace(p.group.Selected, g, depth, 0); err != nil {
				return nil, err
			}
			cut = len(frames) > depth
		}
		if stack := p.stackOf(g, frames); stack.Thread.Address != 0 {
			stacks = append(stacks, stack)
		}
	}
	return stacks, nil
}

// Top returns the innermost frame of the user's code that the process has halted
// in, from rt.Line. That is far quicker than Stacks.
func (p *Process) Top() (Frame, bool) {
	const hookFrames = 4
	g, err := proc.GetG(p.group.Selected.CurrentThread())
	if err != nil || g == nil {
		return Frame{}, false
	}
	frames, err := proc.GoroutineStacktrace(p.group.Selected, g, hookFrames, 0)
	stack := p.stackOf(g, frames)
	if err != nil || len(stack.Frames) == 0 {
		return Frame{}, false
	}
	return stack.Frames[0], true
}

func (p *Process) stackOf(g *proc.G, frames []proc.Stackframe) Stack {
	stack := Stack{Current: g.Thread != nil && g.Thread.ThreadID() == p.group.Selected.CurrentThread().ThreadID()}
	var piece *proc.Location // the innermost of a long function, which has that function's line
	for i, frame := range frames {
		if frame.Call.Fn == nil {
			continue
		}
		name := frame.Call.Fn.Name
		if mangle.IsPiece(name) && !strings.HasSuffix(frame.Call.File, ".go") {
			piece = cmp.Or(piece, &frame.Call)
			continue
		}
		at := cmp.Or(piece, &frame.Call)
		piece = nil
		file, library := mangle.SourcePath(at.File)
		f := Frame{Function: strings.TrimPrefix(name, "main."), File: file, Line: at.Line, process: p, g: g, frames: frames[i:]}
		switch {
		case f.Function != name && !library && !strings.HasSuffix(file, ".go"):
			stack.Frames = append(stack.Frames, f)
		case name == Runtime+".(*Thread).run":
			stack.Thread = f.Variables()["t"].Deref()
		case name == Runtime+".(*Thread).Suspend":
			stack.Suspended = true
		case name == Runtime+".futexWait" && g.Thread != nil:
			stack.Futex = Memory{process: p, Address: futexAddress(p.Pid(), g.Thread.ThreadID())}.As(Runtime + "/header.Header")
		}
	}
	return stack
}

// Variables returns the frame's parameters, and the variables that were declared
// on earlier lines, by Go identifier. An optimised build may lack any of them.
func (f Frame) Variables() map[string]Memory {
	t := f.process.group.Selected
	all, err := proc.FrameToScope(t, t.Memory(), f.g, 0, f.frames...).Locals(0, "")
	if err != nil {
		f.process.fail(err)
	}
	variables := make(map[string]Memory, len(all))
	for _, v := range all {
		if m := f.process.memoryOf(v); m.Address != 0 {
			variables[v.Name] = m
		}
	}
	return variables
}
