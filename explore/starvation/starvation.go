// Package starvation looks for a waiter that a fair scheduler can wake and overtake for ever.
//
// That is a cycle of states in which the waiter never gets past its wait on a Condition, although
// its condition is true at times. Whether a cycle is fair depends on the moves that it leaves out,
// which stubborn sets and symmetry do not preserve, so this search keeps a graph of its own. Fusion
// stays: it only hides the states in which a lock is held, and locks are fair.
//
// A cycle is fair if it takes every move that a thread is offered in it, so that a thread which can
// run now and then does, a timer fires, and a choice goes each way. Such cycles are found by taking
// the states that offer a neglected move out of a component, until none does (Emerson and Lei 1987).
package starvation

import (
	"context"
	"errors"
	"math"
	"slices"

	"pepcheck/explore/internal/attempt"
	"pepcheck/explore/internal/graph"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/internal/witness"
	"pepcheck/explore/search"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm/machine"
	"pepcheck/trace/warning"
)

// ErrSpent says that only some of the states were looked at.
var ErrSpent = errors.New("the search for starvation has used up its work")

// ErrTimers says that a cycle was left unreported, as its timers may have run ahead of a thread.
var ErrTimers = errors.New("a waiter can starve if threads stall")

// Options are the settings of a search.
type Options struct {
	Work   int  // the most, in about nanoseconds
	Stalls bool // a run may be reported in which a timer fires
}

// Search returns a search that adds to a task's Warnings, and reports no bugs. The task's
// Config must be from Config.
func Search(settings Options) search.Func {
	return func(ctx context.Context, task *search.Task) error {
		options := search.Options{Tuning: tuning.Tuning{Off: []string{"symmetry", "stubborn", "retry", "projection"}}}
		left := settings.Work
		return attempt.Run(ctx, task, options, false, func(a *attempt.Attempt) error {
			x := a.NewRouteExpander()
			h := &hunt{Judge: witness.New(a, x), Graph: graph.New(x, &a.First), settled: map[source.Span]bool{}, stalls: settings.Stalls}
			unfinished := h.build(&left)
			if unfinished != nil && !errors.Is(unfinished, ErrSpent) {
				return unfinished
			}
			if err := a.Confirm(); err != nil {
				return err
			}
			err := h.examine()
			return errors.Join(err, unfinished, h.withheld)
		})
	}
}

// Config returns the settings under which cycles are judged. No fair run goes on reading stale
// values or waking spuriously, and a timer that can fire at any moment is a move like any other.
func Config(config sched.Config) sched.Config {
	config.Memory, config.Clock, config.LongStalls, config.NoSpurious = sched.Sequential, sched.AnyClock, false, true
	return config
}

type hunt struct {
	*witness.Judge
	*graph.Graph
	settled  map[source.Span]bool // the waits that have their warning
	stalls   bool
	withheld error
}

// edgeWork is about what it costs to keep and examine an edge.
const edgeWork = 400

// build goes depth first, so that a part of the graph has whole cycles.
func (h *hunt) build(left *int) error {
	for open, count := []int{0}, 0; len(open) > 0; count++ {
		if *left < 0 {
			return ErrSpent
		} else if count%256 == 0 {
			if err := h.Attempt.Check(); err != nil {
				return err
			}
		}
		from, known := open[len(open)-1], len(h.States)
		open = open[:len(open)-1]
		if err := h.Grow(from, func() bool { return h.Ending }); err != nil {
			return err
		}
		for s := known; s < len(h.States); s++ {
			open = append(open, s)
		}
		*left, h.Work = *left-h.Work-edgeWork*(1+len(h.Edges[from])), 0
	}
	return nil
}

// A waiter is a thread or task, in its loop around one wait.
type waiter struct {
	slot  parts.Slot
	task  string
	span  source.Span
	locks int // that it holds while it sleeps
}

func (h *hunt) examine() error {
	for _, component := range slices.Backward(h.Components(h.All())) {
		if len(component) == 1 {
			continue
		}
		for _, w := range h.waiters(component) {
			stays := func(s int) bool { return h.stays(w, s) }
			if err := h.refine(w, slices.DeleteFunc(slices.Clone(component), func(s int) bool { return !stays(s) })); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *hunt) callers(s int, slot parts.Slot) []machine.Caller {
	return h.Callers(h.Space.Part(h.States[s].At(slot)))
}

func (h *hunt) waiters(states []int) (all []waiter) {
	for _, s := range states {
		for _, slot := range h.ThreadsOf(&h.States[s]) {
			for _, c := range h.callers(s, slot) {
				if !machine.IsWait(c.Call) {
					continue
				}
				i := slices.IndexFunc(all, func(w waiter) bool { return w.slot == slot && w.task == c.Task && w.span == c.Span })
				if i < 0 {
					i, all = len(all), append(all, waiter{slot, c.Task, c.Span, math.MaxInt})
				}
				all[i].locks = min(all[i].locks, c.Locks)
			}
		}
	}
	return all
}

// stays reports whether a waiter is in its wait, or still has the lock that it got back from it.
func (h *hunt) stays(w waiter, s int) bool {
	return slices.ContainsFunc(h.callers(s, w.slot), func(c machine.Caller) bool {
		return c.Task == w.task && (c.Span == w.span || !machine.IsWait(c.Call) && c.Locks > w.locks)
	})
}

// A chance is a move as its thread sees it.
type chance struct {
	slot   parts.Slot
	part   parts.PartID
	choice int
}

func chanceOf(e graph.Edge) chance { return chance{e.Turn.Thread, e.Part, e.Choice} }

// refine reports a fair cycle among some states, if there is one in which w could pass.
func (h *hunt) refine(w waiter, states []int) error {
	for _, component := range h.Components(states) {
		if len(component) == 1 || h.settled[w.span] {
			continue
		}
		slices.Sort(component)
		inside := func(s int) bool { _, found := slices.BinarySearch(component, s); return found }
		taken, shown := map[chance]bool{}, []graph.Edge(nil)
		for _, s := range component {
			for _, e := range h.Edges[s] {
				if inside(e.To) && !taken[chanceOf(e)] {
					taken[chanceOf(e)], shown = true, append(shown, e)
				}
			}
		}
		fair := slices.DeleteFunc(slices.Clone(component), func(s int) bool {
			return slices.ContainsFunc(h.Edges[s], func(e graph.Edge) bool { return !taken[chanceOf(e)] })
		})
		var err error
		if len(fair) < len(component) {
			err = h.refine(w, fair)
		} else if slices.ContainsFunc(shown, func(e graph.Edge) bool { return e.Turn.Thread == w.slot }) {
			err = h.report(w, component, shown, inside)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// report offers a cycle from a state in which w could pass. It takes only as many of the edges
// that show each move as it needs to be fair.
func (h *hunt) report(w waiter, component []int, shown []graph.Edge, inside func(int) bool) error {
	seen := map[int]bool{}
	at := slices.IndexFunc(component, func(s int) bool { return h.canPass(w, s, seen) })
	if at < 0 && w.task == "" {
		return nil
	}
	start := component[max(at, 0)]
	var cycle []graph.Edge
	taken := map[chance]bool{}
	var owed []chance
	extend := func(edges []graph.Edge) {
		for _, e := range edges {
			cycle, taken[chanceOf(e)] = append(cycle, e), true
			for _, offered := range h.Edges[e.From] {
				owed = append(owed, chanceOf(offered))
			}
		}
	}
	owed = append(owed, chanceOf(h.Edges[start][0]))
	for here := start; len(owed) > 0; {
		if c := owed[0]; !taken[c] {
			e := shown[slices.IndexFunc(shown, func(e graph.Edge) bool { return chanceOf(e) == c })]
			extend(append(h.Path(here, e.From, inside), e))
			here = e.To
		}
		if owed = owed[1:]; len(owed) == 0 {
			extend(h.Path(here, start, inside))
			here = start
		}
	}
	var route steps.Route
	for _, e := range append(h.Path(0, start, func(int) bool { return true }), cycle...) {
		route = append(route, e.Turn)
	}
	run, err := h.Write(sched.Starvation, route, len(cycle))
	if err != nil {
		return err
	}
	task := h.Attempt.Task
	if !h.stalls {
		if fires, err := warning.FiresTimer(task.Program, h.Options(), run.Steps); fires || err != nil {
			h.settled[w.span], h.withheld = true, ErrTimers
			return err
		}
	}
	count, err := task.Warnings.Judge(string(sched.Starvation), task.Program, h.Options(), run)
	h.settled[w.span] = count > 0
	return err
}

// canPass reports whether w gets past its wait from a state if only its thread runs. It skips
// the states in seen, from which that is known to fail.
func (h *hunt) canPass(w waiter, s int, seen map[int]bool) bool {
	if seen[s] {
		return false
	}
	seen[s] = true
	return !h.stays(w, s) || slices.ContainsFunc(h.Edges[s], func(e graph.Edge) bool { return e.Turn.Thread == w.slot && h.canPass(w, e.To, seen) })
}
