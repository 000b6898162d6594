package states

import (
	"encoding/binary"
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// A livelock is a set of states that can be entered but not left, and holds no
// end. Give every state a number, its potential. Such a set has a state of
// greatest potential, from which no higher state can be reached. So only states
// with no move upwards need a closer look, and that look can stop at the first
// higher state. This needs no stored edges and no second pass.

// A trap looks for a way out of one state, with an expander of its own.
type trap struct {
	*expander
	states  []state
	parents []int
	via     []int  // the index of the move to each state, among its parent's
	open    []int  // the states that have yet to be expanded
	spend   func() // accounts for the work so far, and lets other searches have a turn
	climbed bool   // the last of states is higher than the first
	seen    map[fingerprint]bool
	escapes map[fingerprint]int64 // the highest potential known to be reachable
	moved   map[vm.PartID]bool    // the thread parts that can take a step
	resumed map[taskID]bool       // the tasks that can have a turn, if the program is endless
}

type taskID struct {
	thread vm.Slot
	name   string
}

const (
	endReached = 1<<63 - 1

	// Ways out that took more than worthRemembering states to find are kept, up to a point.
	worthRemembering = 32
	mostRemembered   = 1 << 18
)

func (a *attempt) newTrap(spend func()) *trap {
	t := &trap{
		expander: a.newExpander(), spend: spend, escapes: map[fingerprint]int64{},
		moved: map[vm.PartID]bool{}, resumed: map[taskID]bool{},
	}
	t.keepDetails = a.task.Config.Endless && a.task.Program.Uses(ir.FiberResume)
	return t
}

// inspect reports a livelock if no end and no higher state can be reached from s.
func (t *trap) inspect(s *state, routeHere func() (route, error)) error {
	closed, err := t.closed(s)
	if !closed || err != nil {
		return err
	}
	if t.checkFlow(true); t.facts.refute(t.guess) { // a wrong guess can hide the way out
		return errRefuted
	}
	t.surveyClosed()
	kind, threads := sched.Livelock, []vm.Slot(nil)
	if t.task.Config.Endless {
		kind = sched.Deadlock
	}
	for _, slot := range t.threadsOf(s) {
		part := t.space.Part(s.parts[slot])
		// To join a thread that is still at work is no more endless than that thread.
		stuck := part.Status == vm.Running && !t.moved[part.ID] && part.Joining == vm.NoSlot && !t.stepper.Idle(part)
		if kind == sched.Deadlock && (stuck || t.hasStuckTask(slot, part)) || kind == sched.Livelock && t.moved[part.ID] {
			threads = append(threads, slot)
		}
	}
	if threads == nil {
		return nil
	}
	// If s only leads to the states that repeat, the greatest of those has its own turn.
	for i := range t.states {
		if excused, err := t.excuses(&t.states[i]); err != nil || excused {
			return err
		}
	}
	b := t.bugAt(kind, s, threads)
	if t.task.Known(b.key) {
		return nil
	}
	lasso, cycle := t.lasso(s)
	b.cycle = cycle
	return t.report(b, func() (route, error) {
		path, err := routeHere()
		return append(path, lasso...), err
	})
}

func (t *trap) hasStuckTask(slot vm.Slot, thread *vm.Part) bool {
	return thread.Status != vm.NotThread && slices.ContainsFunc(t.stepper.Tasks(thread), func(task vm.Task) bool {
		return task.CanBeStuck() && !t.resumed[taskID{slot, task.Name}]
	})
}

// closed searches from s, and reports whether it found no way out.
func (t *trap) closed(s *state) (bool, error) {
	t.tidy()
	t.seen = nil
	t.states, t.parents, t.via, t.climbed = t.states[:0], t.parents[:0], t.via[:0], false
	t.open = t.open[:0]
	t.add(-1, 0).copyFrom(s)
	level := t.potential(s)
	if height, known := t.escapes[s.hash]; known && height > level {
		return false, nil
	}
	for count := 0; len(t.open) > 0; count++ {
		i := t.nextOpen(count)
		if count%1024 == 1023 {
			t.spend()
			if err := t.check(); err != nil {
				return false, err
			} else if !t.options.Room(0) {
				return false, ErrMemory
			}
		}
		from := t.states[i]
		t.forget()
		t.expand(&from)
		t.work += slowWork
		if t.ending || t.limit != nil || t.deadlocked() != nil {
			t.remember(i, endReached)
			return false, nil
		}
		for j := range t.moves {
			m := &t.moves[j]
			if m.spurious() || t.has(m.hash) {
				continue
			}
			next := t.add(i, j)
			t.apply(next, &from, m)
			height := t.potential(next)
			if t.climbed = height > level; !t.climbed {
				if known, ok := t.escapes[m.hash]; ok {
					height = known
				}
			}
			if height > level {
				t.remember(i, height)
				return false, nil
			}
		}
	}
	return true, nil
}

// nextOpen takes a state to expand. A way out is mostly near, so it starts breadth first.
// Where there is none, as while counters run down, going deep finds the end in a path's
// worth of states, and that path is remembered for the searches to come.
func (t *trap) nextOpen(count int) (index int) {
	if last := len(t.open) - 1; len(t.states) > worthRemembering && count%8 != 0 {
		index, t.open = t.open[last], t.open[:last]
	} else {
		index, t.open = t.open[0], t.open[1:]
	}
	return index
}

// surveyClosed notes what moves in a closed set of states.
func (t *trap) surveyClosed() {
	clear(t.moved)
	clear(t.resumed)
	for i := range t.states {
		t.forget()
		t.expand(&t.states[i])
		for j := range t.moves {
			if m := &t.moves[j]; !m.spurious() {
				t.noteMoved(&t.states[i], m)
			}
		}
	}
}

// has reports whether a state has been added. Most searches are too short to need a map.
func (t *trap) has(hash fingerprint) bool {
	const few = 24
	if len(t.states) < few {
		for i := range t.states {
			if t.states[i].hash == hash {
				return true
			}
		}
		return false
	}
	if t.seen == nil {
		t.seen = map[fingerprint]bool{}
	}
	for _, s := range t.states[len(t.seen):] {
		t.seen[s.hash] = true
	}
	return t.seen[hash]
}

// noteMoved marks the thread that takes a move, and those that it brings nearer
// to a step of their own, by a notification or by letting time pass.
func (t *trap) noteMoved(from *state, m *move) {
	if m.thread >= 0 {
		t.moved[from.parts[m.thread]] = true
	}
	if t.keepDetails && m.step != nil {
		for _, name := range m.step.detail.Resumed {
			t.resumed[taskID{m.thread, name}] = true
		}
	}
	if m.built >= 0 {
		t.apply(&t.next, from, m)
		for _, slot := range t.threadsOf(from) {
			if id := from.parts[slot]; t.next.at(slot) != id && t.space.Part(id).Status == vm.Running {
				t.moved[id] = true
			}
		}
	}
}

// wayOut returns the higher state that ended the last inspection, if one did that
// was not known, and the moves to it.
func (t *trap) wayOut() (higher *state, moves []int) {
	if !t.climbed {
		return nil, nil
	}
	for i := len(t.states) - 1; i > 0; i = t.parents[i] {
		moves = append(moves, t.via[i])
	}
	slices.Reverse(moves)
	return &t.states[len(t.states)-1], moves
}

func (t *trap) add(parent, move int) *state {
	t.parents, t.via, t.open = append(t.parents, parent), append(t.via, move), append(t.open, len(t.states))
	t.states = slices.Grow(t.states, 1)[:len(t.states)+1] // reusing the storage of an earlier search
	added := &t.states[len(t.states)-1]
	added.memory = added.memory[:0]
	return added
}

func (t *trap) remember(last int, height int64) {
	if len(t.states) <= worthRemembering {
		return
	}
	if len(t.escapes) > mostRemembered {
		clear(t.escapes)
	}
	for i := last; i >= 0; i = t.parents[i] {
		t.escapes[t.states[i].hash] = height
	}
}

// lasso lets the threads take turns from s until the state repeats exactly. It
// returns that route, and the length of the cycle at its end.
func (t *trap) lasso(s *state) (path route, cycle int) {
	defer func(keep bool) { t.keepTwins = keep }(t.keepTwins)
	t.keepTwins = true
	visited := map[string]int{}
	for at, last := s.clone(), vm.NoSlot; ; {
		key := binary.LittleEndian.AppendUint32(nil, uint32(last))
		for _, word := range slices.Concat(at.parts, at.memory) {
			key = binary.LittleEndian.AppendUint32(key, word)
		}
		if start, ok := visited[string(key)]; ok {
			return path, len(path) - start
		}
		visited[string(key)] = len(path)
		t.forget()
		t.expand(at)
		pick := slices.IndexFunc(t.moves, func(m move) bool { return m.thread > last && !m.spurious() })
		if pick < 0 {
			pick = slices.IndexFunc(t.moves, func(m move) bool { return !m.spurious() })
		}
		path, last = append(path, t.turnOf(pick)), t.moves[pick].thread
		next := &state{}
		t.apply(next, at, &t.moves[pick])
		at = next
	}
}

// turnOf describes one of the moves from the only state expanded since forget.
func (x *expander) turnOf(index int) turn {
	thread := x.moves[index].thread
	return turn{thread, index - slices.IndexFunc(x.moves, func(m move) bool { return m.thread == thread })}
}
