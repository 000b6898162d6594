package debug

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"pepcheck/compiler/syntax"
	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/rt/header"
	"pepcheck/sched/vm"
	"pepcheck/trace"
	"pepcheck/trace/debug/target"
)

// ErrAttached is the answer to what only a run along a schedule can do.
var ErrAttached = errors.New("a program that was attached to shows only its threads, stacks and locks; " +
	"for more, debug its source or a schedule")

// Attach stops a running program that was built with its debug information.
func Attach(pid int) (*Session, Stop, error) {
	process, err := target.Attach(pid)
	if err != nil {
		return nil, Stop{}, err
	}
	s := &Session{process: process, files: map[string]*source.File{}}
	if err := s.selectHalted(false); err != nil {
		return nil, Stop{}, errors.Join(err, s.Close())
	}
	return s, Stop{Reason: Paused, Remark: process.Caveat()}, nil
}

func (s *Session) runAttached(ctx context.Context) (Stop, error) {
	if s.process == nil {
		return Stop{}, errNoProcess
	}
	s.threads = nil
	switch halt, err := s.process.Continue(ctx); {
	case err != nil:
		return Stop{}, err
	case halt == target.Exited:
		return Stop{Reason: Gone, Remark: "the program has ended"}, s.kill()
	case halt == target.Failure:
		return Stop{Reason: Failed, Remark: "the program fails here; its standard error says why"}, s.selectHalted(true)
	}
	return Stop{Reason: Paused}, s.selectHalted(false)
}

// selectHalted selects the first thread, or the one that the process halted on.
func (s *Session) selectHalted(current bool) error {
	threads, err := s.Threads()
	if err != nil {
		return err
	} else if len(threads) == 0 {
		return errors.New("the program has no threads yet")
	}
	i := slices.IndexFunc(threads, func(t Thread) bool { return current && t.stack.Current })
	s.thread, s.frame = threads[max(i, 0)].Number, 0
	return nil
}

// sourceFile returns the file that has a path in the line table. Only an attached
// session meets one that it has not compiled.
func (s *Session) sourceFile(path string) *source.File {
	if s.files[path] == nil {
		s.files[path] = &source.File{Path: path}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return s.files[path]
		}
		if file, err := os.Open(path); err == nil {
			text, _ := io.ReadAll(io.LimitReader(file, syntax.MaxFileSize))
			s.files[path].Text = strings.TrimPrefix(string(text), syntax.ByteOrderMark)
			_ = file.Close()
		}
	}
	return s.files[path]
}

// nameAttached numbers and names threads, which are in the order they were made.
func nameAttached(threads []Thread) {
	ids := map[uint64]sched.ThreadID{} // by what a thread shares with its tasks
	var infos []vm.ThreadInfo
	for i := range threads {
		t := &threads[i]
		carrier := t.stack.Thread.Field("carrier")
		if _, known := ids[carrier.Uint()]; !known {
			info := vm.ThreadInfo{Name: carrier.Field("label", "Name").Text()}
			for _, frame := range t.Frames {
				if frame.Function != "closure" {
					info.Body = frame.Function
				}
			}
			ids[carrier.Uint()], infos = sched.ThreadID(len(infos)), append(infos, info)
		}
		t.Number, t.id = int(t.token), ids[carrier.Uint()]
	}
	if len(infos) > 0 {
		names := trace.ThreadNames(infos)
		for i := range threads {
			threads[i].Name = names[threads[i].id]
		}
	}
}

// waitNames are the calls that sleep on each kind of header.
var waitNames = map[header.Kind]string{
	header.Mutex: "lock", header.Join: "join", header.Sleep: "sleep", header.Semaphore: "acquire",
	header.Once: "call", header.RwLock: "read", header.Channel: "receive", header.Room: "send",
}

// attachedStatuses reads who waits for whom from the headers that threads sleep
// on. A Mutex that nobody waits for leaves no trace.
func attachedStatuses(threads []Thread) []Status {
	statuses := make([]Status, len(threads))
	for i := range threads {
		statuses[i] = Status{Thread: &threads[i]}
		if !threads[i].active {
			statuses[i].State = Suspended
		}
	}
	holders := make([][]int, len(threads))
	for i := range statuses {
		h := threads[i].stack.Futex
		if stack := threads[i].stack; stack.Suspended && stack.Thread.Field("party", "Party", "Kind").Uint() != 0 {
			h = stack.Thread.Field("party", "Party", "Object").Deref()
		}
		if uint32(h.Field("Magic").Uint()) == header.Magic {
			holders[i] = describeWait(statuses, i, h)
		}
	}
	all := make([]int, len(threads))
	for i := range all {
		all[i] = i
	}
	for _, i := range sched.FindCycle(all, func(i int) []int { return holders[i] }) {
		statuses[i].Wait.InCycle = true
	}
	return statuses
}

// describeWait fills in the status of a thread that sleeps on h, and the holds of
// those that keep it there, which it returns.
func describeWait(statuses []Status, waiter int, h target.Memory) (holders []int) {
	status, kind := &statuses[waiter], header.Kind(h.Field("Kind").Uint())
	w := &status.Wait
	status.State, w.Thread = Blocked, status.Name
	if w.Op, w.Object = waitNames[kind], h.Field("Label", "Name").Text(); w.Op == "" {
		w.Op = "wait"
	}
	if len(status.Frames) > 0 {
		w.Location = result.Location{File: status.Frames[0].File.Path, Line: status.Frames[0].Line}
	}
	blockers := int64(ir.MarkExclusive | ir.MarkWaitingWriter)
	switch {
	case kind == header.Sleep, kind == header.Select:
		w.Object = ""
	case kind == header.Once:
		blockers = ir.MarkShared
	case kind == header.RwLock && secondQueue(h):
		w.Op, blockers = "write", ir.MarkShared|ir.MarkExclusive
	case kind == header.Channel && secondQueue(h): // in a program of the first release
		w.Op = "send"
	}
	for i := range statuses {
		other := &statuses[i]
		site, holds := holdOf(other.stack.Thread, h, blockers)
		if !holds {
			continue
		}
		holders, w.For = append(holders, i), append(w.For, other.Name)
		hold := result.Hold{Object: w.Object, Location: result.Location{File: site.Field("File").Text(), Line: int(site.Field("Line").Int())}}
		if kind == header.Join {
			w.Object = other.Name
		} else if !slices.Contains(other.Wait.Holds, hold) {
			other.Wait.Holds = append(other.Wait.Holds, hold)
		}
	}
	return holders
}

// secondQueue reports whether the header of a cell's queue is that of its senders
// or writers. The first queue's lies just before it, and has the same label.
func secondQueue(h target.Memory) bool {
	before := h.As(target.Runtime + ".queue")
	before.Address -= before.Size()
	first := before.Field("Header")
	return uint32(first.Field("Magic").Uint()) == header.Magic && first.Field("Kind").Uint() == h.Field("Kind").Uint()
}

// holdOf reports whether a thread is what those who sleep on h wait for, and since where.
func holdOf(thread, h target.Memory, blockers int64) (site target.Memory, holds bool) {
	if holder := h.Field("Holder").Uint(); holder != 0 {
		return h.Field("HolderSite"), holder == thread.Field("tid").Uint()
	}
	marks := thread.Field("carrier", "marks")
	for i := range marks.Len() {
		mark := marks.Index(i)
		cell, own := mark.Field("cell").Deref(), mark.Field("owner").Uint() == thread.Field("token").Uint()
		if own && h.Address-cell.Address < cell.Size() && mark.Field("bit").Int()&blockers != 0 {
			return mark.Field("at"), true
		}
	}
	return site, false
}
