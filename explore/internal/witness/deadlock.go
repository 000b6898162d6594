package witness

import (
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/internal/ir"
	"pepcheck/sched"
)

// Deadlocked returns the threads in a cycle of waits, or all of them if nothing
// can happen; otherwise nil.
func (x *Judge) Deadlocked() []parts.Slot {
	if x.MayCycle {
		if cycle := x.waitCycle(); cycle != nil {
			return cycle
		}
	}
	if x.Ending || x.Progress {
		return x.deadlockedTasks()
	}
	return slices.DeleteFunc(slices.Clone(x.ThreadsOf(x.From)), func(slot parts.Slot) bool { return x.Part(slot).Status != parts.Running })
}

// A waitGraph leads from each blocked thread to the blocked threads without which it
// cannot go on. It is built for many states, so it keeps its storage.
type waitGraph struct {
	sched.Graph
	latest []int32 // by slot: 1 + the index in claims of the last one on it, or 0
	claims []claim
}

// A claim says that a blocked thread holds a slot, or with no marks that it is in it.
type claim struct {
	slot    parts.Slot
	marks   uint32
	blocked int32
	earlier int32 // as in waitGraph.latest
}

func (g *waitGraph) add(slot parts.Slot, marks uint32, blocked int) {
	for int(slot) >= len(g.latest) {
		g.latest = append(g.latest, 0)
	}
	g.claims = append(g.claims, claim{slot, marks, int32(blocked), g.latest[slot]})
	g.latest[slot] = int32(len(g.claims))
}

// waitCycle returns blocked threads that each wait for the next, and the last for the first, or nil.
func (x *Judge) waitCycle() (cycle []parts.Slot) {
	g := &x.waits
	for _, c := range g.claims {
		g.latest[c.slot] = 0
	}
	g.claims = g.claims[:0]
	for i, b := range slices.Backward(x.Blocked) { // so that each list of claims is in order
		g.add(b.Thread, 0, i)
		for _, hold := range x.Part(b.Thread).Holds {
			g.add(hold.Slot, hold.Mark, i)
		}
	}
	g.Reset(len(x.Blocked))
	for i := 0; i < len(x.Blocked) && cycle == nil; i++ {
		for _, index := range g.CycleFrom(int32(i), x.waitsFor) {
			cycle = append(cycle, x.Blocked[index].Thread)
		}
	}
	return cycle
}

func (x *Judge) waitsFor(index int32, others []int32) []int32 {
	g, b := &x.waits, x.Blocked[index]
	joining := x.Part(b.Thread).Joining
	for _, slot := range [...]parts.Slot{joining, b.Step.Awaited} {
		if slot == parts.NoSlot || int(slot) >= len(g.latest) {
			continue
		}
		for at := g.latest[slot]; at != 0; at = g.claims[at-1].earlier {
			if c := g.claims[at-1]; slot == joining || c.marks&b.Step.Marks != 0 {
				others = append(others, c.blocked)
			}
		}
	}
	return others
}

// deadlockedTasks returns the threads whose tasks wait for each other. It looks only if one
// holds a lock while it is parked for another, or the program is about to exit.
func (x *Judge) deadlockedTasks() (stuck []parts.Slot) {
	if !x.MayCycle && !x.Ending || !x.Attempt.Task.Program.Uses(ir.FiberResume) {
		return nil
	}
	var threads []*parts.Part
	var blocks []parts.Block
	exits, holds, parked := false, false, false
	for _, slot := range x.ThreadsOf(x.From) {
		part, block := x.Part(slot), parts.Block{Slot: slot, Awaited: parts.NoSlot}
		if i := slices.IndexFunc(x.Blocked, func(b steps.Blocked) bool { return b.Thread == slot }); i >= 0 {
			block.Awaited, block.Marks = x.Blocked[i].Step.Awaited, x.Blocked[i].Step.Marks
		}
		exits, holds, parked = exits || part.Status == parts.Exiting, holds || len(part.Holds) > 0, parked || part.HoldsWhileParked
		if part.Status == parts.Running || part.Status == parts.Exiting {
			threads, blocks = append(threads, part), append(blocks, block)
		}
	}
	if exits && holds || parked {
		for _, i := range x.Stepper.DeadlockedTasks(threads, blocks) {
			stuck = append(stuck, blocks[i].Slot)
		}
	}
	return stuck
}
