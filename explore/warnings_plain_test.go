package explore_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// This file defines each warning on the whole graph of a program from gen.NewWaits, with no
// reduction and with none of the code that finds or confirms warnings.

type vertex struct {
	snapshot *vm.Snapshot
	lines    map[sched.ThreadID]int // where each thread is
	arcs     []arc                  // without spurious wakeups
	returned bool
}

type arc struct {
	sched.Step
	line int
	to   *vertex
}

type wholeGraph struct {
	world    *vm.World
	vertices []*vertex
	statuses map[int]bool
	spawns   map[sched.ThreadID]int // their lines
}

func buildGraph(t *testing.T, program *vm.Program, config sched.Config) *wholeGraph {
	w, err := vm.NewWorld(program, vm.Options{Config: config})
	if err != nil {
		t.Fatal(err)
	}
	g, known := &wholeGraph{world: w, statuses: map[int]bool{}, spawns: map[sched.ThreadID]int{}}, map[string]*vertex{}
	reach := func() *vertex {
		snapshot := w.Snapshot()
		key := fmt.Sprint(w.Threads()) + snapshot.Key()
		if known[key] == nil {
			known[key] = &vertex{snapshot: snapshot, lines: map[sched.ThreadID]int{}}
			g.vertices = append(g.vertices, known[key])
		}
		return known[key]
	}
	reach()
	for i := 0; i < len(g.vertices); i++ {
		if i > *maxStates/2 {
			t.Skip("too many states")
		}
		v := g.vertices[i]
		w.Restore(v.snapshot)
		for _, thread := range w.Threads() {
			v.lines[thread] = w.Describe(thread).Span.Position().Line
		}
		moves := w.AllMoves(nil)
		if tick, spin := w.SpinTick(); spin {
			moves = append(moves, tick)
		}
		for _, step := range moves {
			switch w.Restore(v.snapshot); step.Op {
			case sched.Exit:
				v.returned, g.statuses[w.ExitStatus(step.Thread)] = true, true
				continue
			case sched.Tick:
				if config.Linger && step.IsStall() && !v.returned { // which has come up first
					continue
				}
			case sched.Spawn:
				g.spawns[sched.ThreadID(w.Started())] = v.lines[step.Thread]
			}
			if err := w.Step(step); err != nil {
				t.Fatal(err)
			}
			if to := reach(); !vm.IsSpurious(step) {
				v.arcs = append(v.arcs, arc{step, v.lines[step.Thread], to})
			}
		}
	}
	return g
}

// below returns the vertices that can be reached from v by arcs that are allowed, v among them.
func (v *vertex) below(allowed func(arc) bool) map[*vertex]bool {
	seen := map[*vertex]bool{v: true}
	for work := []*vertex{v}; len(work) > 0; work = work[1:] {
		for _, a := range work[0].arcs {
			if !seen[a.to] && allowed(a) {
				seen[a.to], work = true, append(work, a.to)
			}
		}
	}
	return seen
}

// classes divides a set of vertices into those that can reach each other within it.
func classes(set map[*vertex]bool) (all []map[*vertex]bool) {
	below := map[*vertex]map[*vertex]bool{}
	for v := range set {
		below[v] = v.below(func(a arc) bool { return set[a.to] })
	}
	placed := map[*vertex]bool{}
	for v := range set {
		if !placed[v] {
			class := maps.Clone(below[v])
			maps.DeleteFunc(class, func(u *vertex, _ bool) bool { return !below[u][v] })
			maps.Copy(placed, class)
			all = append(all, class)
		}
	}
	return all
}

func (g *wholeGraph) where(holds func(*vertex) bool) map[*vertex]bool {
	set := map[*vertex]bool{}
	for _, v := range g.vertices {
		if holds(v) {
			set[v] = true
		}
	}
	return set
}

// leftWaiting has the threads of each set of states after main's return that cannot be left.
func (g *wholeGraph) leftWaiting(warn func(sched.Kind, int)) {
	for _, class := range classes(g.where(func(v *vertex) bool { return v.returned })) {
		moves, closed, lines := map[sched.ThreadID]bool{}, true, map[sched.ThreadID]int(nil)
		for v := range class {
			lines = v.lines
			for _, a := range v.arcs {
				moves[a.Thread], closed = true, closed && class[a.to]
			}
		}
		for thread, line := range lines {
			if moves[thread] {
				line = g.spawns[thread]
			}
			if closed && thread != sched.Main {
				warn(sched.LeftWaiting, line)
			}
		}
	}
}

// missedWakeups has the waits that time out just after a Tick, and then find a token.
func (g *wholeGraph) missedWakeups(t *testing.T, warn func(sched.Kind, int)) {
	for v := range g.where(func(v *vertex) bool { return len(v.arcs) > 0 && v.arcs[len(v.arcs)-1].Op == sched.Tick }) {
		for _, a := range v.arcs[len(v.arcs)-1].to.arcs {
			if a.Op != sched.Rouse || a.Choice != sched.TimedOut {
				continue
			}
			if g.world.Restore(a.to.snapshot); !g.world.Ready(a.Thread) {
				continue
			}
			if err := g.world.Step(g.world.Moves(nil, a.Thread)[0]); err != nil {
				t.Fatal(err)
			}
			for _, value := range g.world.Guarded(a.Thread) {
				if !strings.Contains(value, "0") {
					warn(sched.MissedWakeup, a.line)
				}
			}
		}
	}
}

// starvation has the waits at which a thread can stay throughout a fair cycle, although it could get past at times.
func (g *wholeGraph) starvation(source string, warn func(sched.Kind, int)) {
	for i, text := range strings.Split(source, "\n") {
		for thread := range sched.ThreadID(len(g.spawns) + 1) {
			stays := func(v *vertex) bool { return v.lines[thread] == i+1 && !v.returned }
			if !strings.Contains(text, "c.wait") {
				continue
			}
			for _, class := range fairClasses(g.where(stays)) {
				woken, couldPass := false, false
				for v := range class {
					woken = woken || slices.ContainsFunc(v.arcs, func(a arc) bool { return a.Thread == thread && class[a.to] })
					for u := range v.below(func(a arc) bool { return a.Thread == thread }) {
						couldPass = couldPass || !stays(u)
					}
				}
				if woken && couldPass {
					warn(sched.Starvation, i+1)
				}
			}
		}
	}
}

// fairClasses returns the largest strongly connected sets in which each step on offer is taken.
func fairClasses(set map[*vertex]bool) (fair []map[*vertex]bool) {
	kind := func(a arc) arc {
		if a.to = nil; a.Op == sched.NotifyOne {
			a.Choice = 0
		}
		return a
	}
	for _, class := range classes(set) {
		taken := map[arc]bool{}
		for v := range class {
			for _, a := range v.arcs {
				taken[kind(a)] = taken[kind(a)] || class[a.to]
			}
		}
		size := len(class)
		maps.DeleteFunc(class, func(v *vertex, _ bool) bool {
			return slices.ContainsFunc(v.arcs, func(a arc) bool { return !taken[kind(a)] })
		})
		if len(class) == size {
			fair = append(fair, class)
		} else {
			fair = append(fair, fairClasses(class)...)
		}
	}
	return fair
}
