package stubborn

import (
	"pepcheck/explore/internal/conflict"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/internal/tuning"
)

// A pruner picks stubborn sets for one expander. Threads are indexed as in its ThreadSlots.
type pruner struct {
	*Reduction
	x       *steps.Expander
	version int64
	threads []thread
	index   []uint8 // by slot

	spawning *spawning
	spawners []spawner // by PartID

	// It only counts what it could leave out, until that is worth the risk of a
	// wrong guess; and it rests for a while if even counting is not.
	active       bool
	scouted      bool
	rest         int // states
	moves, left  int
	windows      int
	window, idle int // the moves after which it decides, and the states for which it then rests
}

type spawner struct{ known, may bool }

type thread struct {
	own, withChildren groupFootprint

	// In the state at hand:
	*groupFootprint
	next  conflict.Footprint
	needs steps.ThreadSet // must be in any set with it
	joins steps.ThreadSet // one of these must, as it cannot go on without them all
	moves int
}

// A groupFootprint is a pruner's copy of what the Reduction has on a group.
type groupFootprint struct {
	group
	future, relied conflict.Footprint
}

func newPruner(r *Reduction, x *steps.Expander) *pruner {
	hasty := r.level == tuning.Hasty
	p := &pruner{Reduction: r, x: x, active: r.guessed.pays, scouted: r.guessed.pays, window: tuning.Pick(hasty, 1<<11, 8), idle: tuning.Pick(hasty, 1<<15, 3)}
	if !p.active {
		p.rest = tuning.Pick(hasty, 1<<12, 3)
	}
	return p
}

// Prune implements steps.Pruner.
func (p *pruner) Prune(moves []steps.Move, leads bool) {
	if p.rest > 0 {
		p.rest--
		return
	}
	if len(moves) < 2 || len(p.x.ThreadSlots) > steps.MostInSet || p.x.Ending {
		return
	}
	if version := p.Reduction.version.Load(); version != p.version || len(p.threads) != len(p.x.ThreadSlots) {
		p.refresh(version)
	}
	set, present, kept := p.stubbornSet(moves)
	p.x.Work += len(p.threads)*len(p.threads) + steps.MoveWork*(len(moves)-kept)
	if p.active = p.active || p.level == tuning.Eager; p.active && kept < len(moves) {
		p.rely(set, present)
		for i := range moves {
			moves[i].Pruned = set&(1<<p.index[moves[i].Thread]) == 0
		}
	}
	if p.moves, p.left = p.moves+len(moves), p.left+len(moves)-kept; p.moves >= p.window {
		if p.active = 5*p.left >= p.moves || p.active && 20*p.left >= p.moves; !p.active {
			p.rest = p.idle
		} else if !p.scouted {
			p.scouted = true
			scout(p.x)
		}
		// Each state stored so far has descendants of its own, so it pays to start again.
		if p.windows++; p.windows == 1 && leads && 3*p.left >= p.moves {
			p.facts.Raise(&p.learnt.pays)
		}
		p.moves, p.left = 0, 0
	}
}

func (p *pruner) refresh(version int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	slots := p.x.ThreadSlots
	p.version, p.index, p.threads = version, make([]uint8, slots[len(slots)-1]+1), make([]thread, len(slots))
	for i, slot := range slots {
		p.index[slot] = uint8(i)
		t := &p.threads[i]
		t.own.group, t.withChildren.group = group{p.classOf(slot), false}, group{p.classOf(slot), true}
		t.own.future, t.withChildren.future = p.future(t.own.group), p.future(t.withChildren.group)
	}
}

// stubbornSet returns the set with the fewest moves, the threads that have not
// finished, and how many moves the set has.
func (p *pruner) stubbornSet(moves []steps.Move) (best, present steps.ThreadSet, fewest int) {
	x := p.x
	for i := range p.threads {
		t := &p.threads[i]
		t.groupFootprint, t.next, t.joins, t.moves = &t.withChildren, conflict.Footprint{}, 0, 0
		if id := x.From.At(x.ThreadSlots[i]); id != 0 && x.Status(id) != parts.Finished {
			present |= 1 << i
			if t.own.future != t.withChildren.future && !p.maySpawn(id) {
				t.groupFootprint = &t.own
			}
		}
	}
	var seeds [2]steps.ThreadSet // receivers win a tie, which keeps queues short
	for i := range moves {
		m := &moves[i]
		if m.Step == nil {
			return present, present, len(moves)
		}
		t := &p.threads[p.index[m.Thread]]
		if t.next, t.moves = t.next.With(m.Step.Footprint), t.moves+1; m.Rises && m.Step.Drains {
			seeds[0] |= 1 << p.index[m.Thread]
		} else if m.Rises {
			seeds[1] |= 1 << p.index[m.Thread]
		}
	}
	for _, b := range x.Blocked {
		t := &p.threads[p.index[b.Thread]]
		for _, slot := range b.Step.Joins {
			t.joins |= 1 << p.index[slot] & present
		}
		if t.joins == 0 {
			t.next = t.next.With(conflict.Of(x.Space, b.Step, true))
		}
	}
	for i := range p.threads {
		t := &p.threads[i]
		t.needs = 0
		for j := range p.threads {
			if t.next.Conflicts(p.threads[j].future) {
				t.needs |= 1 << j
			}
		}
	}

	best, fewest = present, len(moves)
	for _, left := range seeds {
		for ; left != 0 && fewest > 1; left &= left - 1 {
			if set, count := p.closure(left&-left, present, fewest); count < fewest {
				best, fewest = set, count
			}
		}
	}
	return best, present, fewest
}

func (p *pruner) maySpawn(thread parts.PartID) bool {
	if missing := int(thread) + 1 - len(p.spawners); missing > 0 {
		p.spawners = append(p.spawners, make([]spawner, missing)...)
	}
	if p.spawning == nil {
		p.spawning = findSpawning(p.x.Stepper.M.Program)
	}
	s := &p.spawners[thread]
	if !s.known {
		*s = spawner{true, p.x.Status(thread) == parts.Running && p.spawning.canSpawn(p.x.Stepper, p.x.Space.Part(thread))}
	}
	return s.may
}

// closure grows a set until it is stubborn, or has limit moves.
func (p *pruner) closure(set, present steps.ThreadSet, limit int) (_ steps.ThreadSet, moves int) {
	for done := steps.ThreadSet(0); set != done && moves < limit; {
		i := (set &^ done).First()
		t := &p.threads[i]
		done, set, moves = done|1<<i, set|t.needs&present, moves+t.moves
		if t.joins&set == 0 {
			set |= t.joins & -t.joins
		}
	}
	return set, moves
}

// rely records that the threads outside a set must never conflict with its steps.
func (p *pruner) rely(set, present steps.ThreadSet) {
	var next conflict.Footprint
	for in := set; in != 0; in &= in - 1 {
		next = next.With(p.threads[in.First()].next)
	}
	for out := present &^ set; out != 0; out &= out - 1 {
		if t := &p.threads[out.First()]; t.relied.With(next) != t.relied {
			t.relied = t.relied.With(next)
			p.change(func() { p.relied[t.group] = p.relied[t.group].With(next) })
		}
	}
}
