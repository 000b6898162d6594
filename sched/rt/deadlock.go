package rt

import (
	"fmt"
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/rt/outcome"
)

// blocked returns the threads that can take no step but a spurious wakeup. Only
// an attempt tells whether an action is enabled, and one that succeeds cannot be
// undone: if any thread is left out, the run must end.
func (s *scheduler) blocked() (blocked []*actor) {
	for _, a := range s.actors {
		if a.Finished || a.Pending.Op == sched.Exit {
			continue
		}
		enabled := len(s.choices(a, false)) > 0
		if enabled && a.Pending.Op == sched.Action {
			s.probing = true
			a.wake()
			enabled, s.probing = !s.probing, false
		}
		if !enabled {
			blocked = append(blocked, a)
		}
	}
	return blocked
}

// waitsFor returns the threads that each must act before a can.
func (s *scheduler) waitsFor(a *actor) (others []*actor) {
	switch op := &a.Pending; {
	case op.lock != nil && op.lock.holder != nil:
		return []*actor{op.lock.holder}
	case op.target != nil && !op.target.Finished:
		return []*actor{op.target}
	case op.refusal.holders != 0 && op.refusal.stands():
		holds := func(m mark) bool { return m.cell == op.refusal.cells[0] && m.bit&op.refusal.holders != 0 }
		for _, other := range s.actors {
			if slices.ContainsFunc(other.Thread.marks, holds) {
				others = append(others, other)
			}
		}
	}
	return others
}

// inCycle reports whether a waits for itself, directly or through others.
func (s *scheduler) inCycle(a *actor) bool {
	s.waits.Reset(len(s.actors))
	cycle := s.waits.CycleFrom(int32(a.ID), func(id int32, successors []int32) []int32 {
		for _, other := range s.waitsFor(s.actors[id]) {
			successors = append(successors, int32(other.ID))
		}
		return successors
	})
	return slices.Contains(cycle, int32(a.ID))
}

// deadlock ends the run if its state is a deadlock. The run must end either way.
// It returns the blocked threads.
func (s *scheduler) deadlock() []*actor {
	blocked := s.blocked()
	switch {
	case slices.ContainsFunc(blocked, s.inCycle):
		s.stuck(sched.Deadlock, "threads wait for each other in a cycle", blocked)
	case len(blocked) == len(s.live) && s.firstTimer() == nil:
		s.stuck(sched.Deadlock, "every thread is waiting, and none can go on", blocked)
	case s.tasksDeadlocked(blocked):
		s.stuck(sched.Deadlock, "tasks wait for each other in a cycle", nil)
	}
	return blocked
}

// A claimed is a cell, a lock, or a thread that others may join.
type claimed struct {
	cell   *Cell
	lock   *Lock
	thread *actor
}

type claim = sched.Claim[uint32, claimed]

func (s *scheduler) tasksDeadlocked(blocked []*actor) bool {
	var waits, holds []claim
	members := map[*actor][]uint32{}
	for f := range s.waitingSince {
		waits, members[f.actor] = append(waits, f.awaits), append(members[f.actor], f.token)
	}
	for _, a := range s.live {
		tokens := append(members[a], a.Thread.token)
		for _, m := range a.Thread.marks {
			holds, tokens = append(holds, claim{Task: m.owner, Object: claimed{cell: m.cell}, Marks: uint32(m.bit)}), append(tokens, m.owner)
		}
		for _, l := range a.Locks {
			holds = append(holds, claim{Task: l.owner, Object: claimed{lock: l}, Marks: 1})
		}
		wanted := claim{Object: claimed{lock: a.Pending.lock, thread: a.Pending.target}, Marks: 1}
		if refusal := &a.Pending.refusal; refusal.holders != 0 {
			wanted = claim{Object: claimed{cell: refusal.cells[0]}, Marks: uint32(refusal.holders)}
		}
		for _, wanted.Task = range tokens {
			holds = append(holds, claim{Task: wanted.Task, Object: claimed{thread: a}, Marks: 1})
			if slices.Contains(blocked, a) && len(s.waitsFor(a)) > 0 {
				waits = append(waits, wanted)
			}
		}
	}
	return len(sched.Deadlocked(waits, holds)) > 0
}

// stuck ends the run with a bug that is a state, not a failure.
func (s *scheduler) stuck(kind sched.Kind, message string, blocked []*actor) {
	bug := &outcome.Bug{Kind: kind, Message: message}
	for _, a := range blocked {
		bug.Waits = append(bug.Waits, s.wait(a))
	}
	if len(bug.Waits) > 0 {
		bug.Site = bug.Waits[max(0, slices.IndexFunc(bug.Waits, func(w outcome.Wait) bool { return w.InCycle }))].Site
	}
	s.conclude(outcome.Outcome{Bug: bug}, statusBug)
}

func (s *scheduler) wait(a *actor) outcome.Wait {
	w := outcome.Wait{Thread: a.name(), Op: a.Pending.Op.String(), Site: site(a.Pending.At), InCycle: s.inCycle(a)}
	w.Object = objectName(a.Pending.Object)
	switch op := &a.Pending; {
	case a.Asleep != nil:
		w.Op, w.Object = sched.Wait.String(), objectName(a.Asleep.Header.Label)
	case op.target != nil:
		w.Object = op.target.name()
	}
	for _, other := range s.waitsFor(a) {
		w.For = append(w.For, other.name())
	}
	for _, l := range a.Locks {
		w.Holds = append(w.Holds, Label{Name: objectName(l.Header.Label), Site: site(l.HolderSite)})
	}
	for _, m := range a.Thread.marks {
		w.Holds = append(w.Holds, Label{Name: objectName(m.cell.guard.Label), Site: site(m.at)})
	}
	return w
}

// name is unique in the run.
func (a *actor) name() string {
	name := a.Thread.label.Name
	if name == "" {
		return fmt.Sprintf("thread %d", a.ID)
	}
	if slices.ContainsFunc(a.actors[:a.ID], func(other *actor) bool { return other.Thread.label.Name == name }) {
		return fmt.Sprintf("%s (thread %d)", name, a.ID)
	}
	return name
}

func objectName(label *Label) string {
	if label == nil {
		return ""
	}
	return label.Name
}

func site(at *Site) Site {
	if at == nil {
		return Site{}
	}
	return *at
}
