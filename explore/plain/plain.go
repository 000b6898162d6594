// Package plain is the oracle that the other searches are tested against. It
// takes every step, with every choice, from every state of a vm.World, and stores
// the states exactly. It has no reduction, and should never be given one.
//
// The search is breadth first, and finds failures and deadlocks as it goes. Once
// the graph is whole it looks for traps: sets of states that the program can
// neither leave nor end in without a spurious wakeup.
package plain

import (
	"context"
	"errors"
	"slices"

	"pepcheck/explore/internal/judge"
	"pepcheck/explore/search"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// ErrTooLarge says that a program has more states than Capped allows.
var ErrTooLarge = errors.New("the program has too many states to enumerate")

// Search is a search.Func that enumerates every state.
func Search(ctx context.Context, task *search.Task) error { return Capped(0)(ctx, task) }

// Capped returns a Search that gives up beyond maxStates, unless that is 0.
func Capped(maxStates int) search.Func {
	return func(ctx context.Context, task *search.Task) error {
		options := task.Options(ctx)
		options.Poison = true
		w, err := vm.NewWorld(task.Program, options)
		if err != nil {
			return err
		}
		s := &walk{task: task, world: w, known: map[identity]*state{}, spinTicks: true}
		s.reach(nil)
		for i := 0; i < len(s.states); i++ {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if maxStates > 0 && len(s.states) > maxStates {
				return ErrTooLarge
			}
			if err := s.expand(s.states[i]); err != nil {
				return err
			}
		}
		return s.reportTraps()
	}
}

type walk struct {
	task   *search.Task
	world  *vm.World
	states []*state // in the order they were reached; the first is the start
	known  map[identity]*state

	spinTicks bool // it asks of each state, not only of a trap, whether time passes as threads spin
}

type identity struct{ key, stdout string }

type state struct {
	snapshot *vm.Snapshot
	via      *edge   // how it was first reached; nil at the start
	out, in  []*edge // spurious wakeups are left out
	wayOut   bool    // the program can exit or fail here, or has deadlocked
}

// An edge is a step. Equal states can differ in their threads' ids and in their
// merged writes, so a step is known by its index in walk.moves.
type edge struct {
	from, to *state // to is nil for a Fail
	move     int
	op       sched.Op
	place    int      // of its thread in World.Threads; -1 for a Tick
	resumed  []string // the tasks that had a turn in it
}

// reach returns the state that the world is in, having come by via.
func (s *walk) reach(via *edge) *state {
	snapshot := s.world.Snapshot()
	id := identity{key: snapshot.Key()}
	if s.task.Outcomes {
		id.stdout = string(s.world.Stdout())
	}
	if s.known[id] == nil {
		s.known[id] = &state{snapshot: snapshot, via: via}
		s.states = append(s.states, s.known[id])
		s.task.States.Add(1)
	}
	return s.known[id]
}

// moves returns the steps from the state that the world is in.
func (s *walk) moves() []sched.Step {
	moves := s.world.AllMoves(nil)
	if !s.spinTicks {
		return moves
	} else if tick, ok := s.world.SpinTick(); ok && !slices.Contains(moves, tick) {
		return append(moves, tick)
	}
	return moves
}

func (s *walk) expand(from *state) error {
	w := s.world
	w.Restore(from.snapshot)
	if threads := judge.Deadlocked(w); threads != nil {
		from.wayOut = true
		if err := s.report(judge.Key(w, sched.Deadlock, threads...), sched.Deadlock, from); err != nil {
			return err
		}
	}
	w.Restore(from.snapshot)
	for i, step := range s.moves() {
		w.Restore(from.snapshot)
		s.task.Transitions.Add(1)
		e := &edge{from: from, move: i, op: step.Op, place: slices.Index(w.Threads(), step.Thread)}
		switch step.Op {
		case sched.Exit:
			from.wayOut = true
			judge.Exit(s.task, w, step.Thread)
		case sched.Fail:
			from.wayOut = true
			failure := w.Failure(step.Thread)
			if err := s.report(search.Key(failure.Kind, failure.Span), failure.Kind, from, e); err != nil {
				return err
			}
		default:
			if err := w.Step(step); err != nil {
				return err
			}
			e.resumed = slices.Clone(w.Resumed())
			if e.to = s.reach(e); !vm.IsSpurious(step) {
				from.out, e.to.in = append(from.out, e), append(e.to.in, e)
			}
		}
	}
	return nil
}

// report records a bug whose run leads to at and then takes tail, which is a
// Fail, a cycle or nothing. It leaves the world in some other state.
func (s *walk) report(key string, kind sched.Kind, at *state, tail ...*edge) error {
	if s.task.Known(key) {
		return nil
	}
	run := sched.Run{Kind: kind}
	if len(tail) > 0 && tail[0].op != sched.Fail {
		run.Cycle = len(tail)
	}
	w := s.world
	w.Restore(s.states[0].snapshot)
	for _, e := range append(path(at, func(at *state) *edge { return at.via }), tail...) {
		step := s.moves()[e.move]
		run.Steps = append(run.Steps, w.Unmerged(step))
		if err := w.Step(step); err != nil {
			return err
		}
		w.Restore(w.Snapshot())
	}
	return s.task.Found(key, run)
}

// path returns the edges that lead to a state, given the last edge to each.
func path(to *state, via func(*state) *edge) (edges []*edge) {
	for e := via(to); e != nil; e = via(e.from) {
		edges = append(edges, e)
	}
	slices.Reverse(edges)
	return edges
}
