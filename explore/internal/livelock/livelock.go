// Package livelock decides, while a search runs, whether the program can get into a set of
// states that it can neither leave nor end in: a bottom strongly connected component with no
// exit, failure or deadlock. Spurious wakeups are no way out. In an endless program such a set
// is a bug only if a thread never moves in it, which is a deadlock.
//
// Every state has a potential (package potential). Such a component has a state of greatest
// potential, from which no higher state can be reached. So only states with no move upwards
// need a closer look, and that look can stop at the first higher state or end: the higher state
// gets its own look, if it needs one. That needs no stored edges and no second pass, and works
// unchanged on several cores.
//
// A look takes every move, whatever the search prunes. Unlike other bugs, a livelock can be
// made up by a wrong guess that hides the way out, so the guesses are confirmed first.
package livelock

import (
	"encoding/binary"
	"errors"
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/internal/witness"
	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm/machine"
)

// A Finder looks for a way out of one state.
type Finder struct {
	*witness.Judge
	states  []steps.State
	parents []int
	via     []int  // the index of the move to each state, among its parent's
	open    []int  // the states that have yet to be expanded
	spend   func() // accounts for the work so far, and lets other searches have a turn
	ticks   bool   // time passes in the closed set
	climbed bool   // the last of states is higher than the first
	seen    map[steps.Fingerprint]bool
	escapes map[steps.Fingerprint]int64 // the highest potential known to be reachable
	moved   map[parts.PartID]bool       // the thread parts that can take a step
	resumed map[taskID]bool             // the tasks that can have a turn, if the program is endless

	afterMain bool            // see NewAftermath
	routes    *steps.Expander // for warn
}

type taskID struct {
	thread parts.Slot
	name   string
}

const (
	endReached = 1<<63 - 1

	// Ways out that took more than worthRemembering states to find are kept, up to a point.
	worthRemembering = 32
	mostRemembered   = 1 << 18
)

var errLongSpin = errors.New("threads spin through too many states to tell when time passes; --clock any has no such limit")

// New returns a finder, which calls spend now and then during a long look. Where it can it borrows
// the search's expander, whose memo has most of the steps that it needs.
func New(judge *witness.Judge, spend func()) *Finder {
	a, x := judge.Attempt, judge.Expander
	if a.Task.Config.Endless && a.Task.Program.Uses(ir.FiberResume) {
		x = a.NewExpander()
		x.KeepDetails = true
	}
	return &Finder{
		Judge: witness.New(a, x), spend: spend, escapes: map[steps.Fingerprint]int64{},
		moved: map[parts.PartID]bool{}, resumed: map[taskID]bool{},
	}
}

// Inspect reports a livelock if no end and no higher state can be reached from s.
func (f *Finder) Inspect(s *steps.State, routeHere func() (steps.Route, error)) (err error) {
	if f.KeepDetails { // the expander is its own
		f.Tidy()
	}
	f.Aside(func() { err = f.inspect(s, routeHere) })
	return err
}

func (f *Finder) inspect(s *steps.State, routeHere func() (steps.Route, error)) error {
	closed, err := f.closed(s)
	if !closed || err != nil {
		return err
	} else if f.afterMain {
		return f.warn(s, routeHere)
	}
	if err := f.Attempt.Confirm(); err != nil {
		return err
	}
	if f.surveyClosed(); !f.ticks && f.TimerRuns(s) {
		return errLongSpin
	}
	kind, threads := sched.Livelock, []parts.Slot(nil)
	if f.Attempt.Task.Config.Endless {
		kind = sched.Deadlock
	}
	for _, slot := range f.ThreadsOf(s) {
		part := f.Space.Part(s.Parts[slot])
		// To join a thread that is still at work is no more endless than that thread.
		stuck := part.Status == parts.Running && !f.moved[part.ID] && part.Joining == parts.NoSlot && !f.Stepper.Idle(part)
		if kind == sched.Deadlock && (stuck || f.hasStuckTask(slot, part)) || kind == sched.Livelock && f.moved[part.ID] {
			threads = append(threads, slot)
		}
	}
	if threads == nil || f.ExcusesHang(s, threads) {
		return nil
	}
	// If s only leads to the states that repeat, the greatest of those has its own turn.
	for i := range f.states {
		if excused, err := f.Excuses(&f.states[i]); err != nil || excused {
			return err
		}
	}
	b := f.BugAt(kind, s, threads)
	if f.Attempt.Task.Known(b.Key) {
		return nil
	}
	lasso, cycle := f.lasso(s)
	b.Cycle = cycle
	return f.Report(b, func() (steps.Route, error) {
		path, err := routeHere()
		return append(path, lasso...), err
	})
}

func (f *Finder) hasStuckTask(slot parts.Slot, thread *parts.Part) bool {
	return thread.Status != parts.NotThread && slices.ContainsFunc(f.Stepper.Tasks(thread), func(task machine.Task) bool {
		return task.CanBeStuck() && !f.resumed[taskID{slot, task.Name}]
	})
}

// closed searches from s, and reports whether it found no way out.
func (f *Finder) closed(s *steps.State) (bool, error) {
	f.seen = nil
	f.states, f.parents, f.via, f.climbed = f.states[:0], f.parents[:0], f.via[:0], false
	f.open = f.open[:0]
	f.add(-1, 0).CopyFrom(s)
	level := f.Potential(s)
	if height, known := f.escapes[s.Hash]; known && height > level {
		return false, nil
	}
	for count := 0; len(f.open) > 0; count++ {
		i := f.nextOpen(count)
		if count%1024 == 1023 {
			f.spend()
			if err := f.Attempt.Check(); err != nil {
				return false, err
			} else if !f.Attempt.Options.Room(0) {
				return false, search.ErrMemory
			}
		}
		from := f.states[i]
		f.ExpandOnly(&from)
		f.Work += steps.SlowWork
		if f.ends() || f.Limit != nil || f.Deadlocked() != nil {
			f.remember(i, endReached)
			return false, nil
		}
		for j := range f.Moves {
			m := &f.Moves[j]
			if m.Spurious() || f.has(m.Hash) {
				continue
			}
			next := f.add(i, j)
			m.Apply(next, &from, f.Built)
			height := f.Potential(next)
			if f.climbed = height > level; !f.climbed {
				if known, ok := f.escapes[m.Hash]; ok {
					height = known
				}
			}
			if height > level {
				f.remember(i, height)
				return false, nil
			}
		}
	}
	return true, nil
}

// nextOpen takes a state to expand. A way out is mostly near, so it starts breadth first.
// Where there is none, as while counters run down, going deep finds the end in a path's
// worth of states, and that path is remembered for the searches to come.
func (f *Finder) nextOpen(count int) (index int) {
	if last := len(f.open) - 1; len(f.states) > worthRemembering && count%8 != 0 {
		index, f.open = f.open[last], f.open[:last]
	} else {
		index, f.open = f.open[0], f.open[1:]
	}
	return index
}

// surveyClosed notes what moves in a closed set of states.
func (f *Finder) surveyClosed() {
	f.ticks = false
	clear(f.moved)
	clear(f.resumed)
	for i := range f.states {
		f.ExpandOnly(&f.states[i])
		for j := range f.Moves {
			if m := &f.Moves[j]; !m.Spurious() {
				f.noteMoved(&f.states[i], m)
			}
		}
	}
}

// has reports whether a state has been added. Most searches are too short to need a map.
func (f *Finder) has(hash steps.Fingerprint) bool {
	const few = 24
	if len(f.states) < few {
		for i := range f.states {
			if f.states[i].Hash == hash {
				return true
			}
		}
		return false
	}
	if f.seen == nil {
		f.seen = map[steps.Fingerprint]bool{}
	}
	for _, s := range f.states[len(f.seen):] {
		f.seen[s.Hash] = true
	}
	return f.seen[hash]
}

// noteMoved marks the thread that takes a move, and those that it brings nearer
// to a step of their own, by a notification or by letting time pass.
func (f *Finder) noteMoved(from *steps.State, m *steps.Move) {
	if f.ticks = f.ticks || m.Thread < 0; m.Thread >= 0 {
		f.moved[from.Parts[m.Thread]] = true
	}
	if f.KeepDetails && m.Step != nil {
		for _, name := range m.Step.Detail.Resumed {
			f.resumed[taskID{m.Thread, name}] = true
		}
	}
	if m.Built >= 0 {
		m.Apply(&f.Next, from, f.Built)
		for _, slot := range f.ThreadsOf(from) {
			if id := from.Parts[slot]; f.Next.At(slot) != id && f.Space.Part(id).Status == parts.Running {
				f.moved[id] = true
			}
		}
	}
}

// WayOut returns the higher state that ended the last inspection, if one did that was not
// known, and the moves to it. The argument counts on that state being examined in its turn,
// so a search that prunes moves must add it to its own.
func (f *Finder) WayOut() (higher *steps.State, moves []int) {
	if !f.climbed {
		return nil, nil
	}
	for i := len(f.states) - 1; i > 0; i = f.parents[i] {
		moves = append(moves, f.via[i])
	}
	slices.Reverse(moves)
	return &f.states[len(f.states)-1], moves
}

func (f *Finder) add(parent, move int) *steps.State {
	f.parents, f.via, f.open = append(f.parents, parent), append(f.via, move), append(f.open, len(f.states))
	f.states = slices.Grow(f.states, 1)[:len(f.states)+1] // reusing the storage of an earlier search
	return &f.states[len(f.states)-1]
}

func (f *Finder) remember(last int, height int64) {
	if len(f.states) <= worthRemembering {
		return
	}
	if len(f.escapes) > mostRemembered {
		clear(f.escapes)
	}
	for i := last; i >= 0; i = f.parents[i] {
		f.escapes[f.states[i].Hash] = height
	}
}

// lasso lets the threads take turns from s until the state repeats exactly. It
// returns that route, and the length of the cycle at its end.
func (f *Finder) lasso(s *steps.State) (path steps.Route, cycle int) {
	defer func(keep bool) { f.KeepTwins = keep }(f.KeepTwins)
	f.KeepTwins = true
	visited := map[string]int{}
	for at, last := s.Clone(), parts.NoSlot; ; {
		key := binary.LittleEndian.AppendUint32(nil, uint32(last))
		if f.Space.Program.ReadsClock { // so time never repeats, and no threads swap places
			key = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(key, at.Hash[0]), at.Hash[1])
		} else {
			for _, word := range slices.Concat(at.Parts, at.Memory) {
				key = binary.LittleEndian.AppendUint32(key, word)
			}
		}
		if start, ok := visited[string(key)]; ok {
			return path, len(path) - start
		}
		visited[string(key)] = len(path)
		f.ExpandOnly(at)
		pick := slices.IndexFunc(f.Moves, func(m steps.Move) bool { return m.Thread > last && !m.Spurious() })
		if pick < 0 {
			pick = slices.IndexFunc(f.Moves, func(m steps.Move) bool { return !m.Spurious() })
		}
		path, last = append(path, f.TurnOf(pick)), f.Moves[pick].Thread
		next := &steps.State{}
		f.Moves[pick].Apply(next, at, f.Built)
		at = next
	}
}
