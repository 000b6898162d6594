package states

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"pepcheck/sched/vm"
)

// From some states it is enough to take the moves of a few threads, because no
// other thread will ever touch what those moves touch (Valmari's stubborn sets).
//
// What a thread will ever touch is one more guess: all that its class has been
// seen to. If that is too little, the first access that proves it can still be
// made after the chosen moves, so the search meets it and starts again.
//
// Moves are left out only beside one that raises the potential. Every set of
// states that cannot be left then has a state with all its moves, so no thread is
// put off for ever.

// A footprint is the slots that are read and written, modulo 64. Accesses that
// commute with all others are not in it. The back of a cell counts as the slot 32
// further on, so that those who only send to a channel do not conflict with those who
// only receive from it.
type footprint struct{ reads, writes uint64 }

func (f footprint) conflicts(g footprint) bool {
	return f.writes&(g.reads|g.writes)|f.reads&g.writes != 0
}

func (f footprint) with(g footprint) footprint {
	return footprint{f.reads | g.reads, f.writes | g.writes}
}

// footprintOf returns what a step acts on. With waiting it adds what can end the step's wait.
func (x *expander) footprintOf(o *vm.Outcome, waiting bool) (f footprint) {
	for _, slot := range o.Touched {
		if slot != o.Back || waiting {
			f.writes |= 1 << (slot % 64)
		}
		if (slot != o.Front || waiting) && x.space.Slot(slot).Cell {
			f.writes |= 1 << ((slot + 32) % 64)
		}
	}
	for i := range o.Events {
		if e := &o.Events[i]; e.Kind != vm.Accesses || e.Moved {
			continue
		} else if e.Access.Writes() {
			f.writes |= 1 << (e.Slot % 64)
		} else {
			f.reads |= 1 << (e.Slot % 64)
		}
	}
	return f
}

// reach is what each class of threads touches. A class is named by its first slot.
type reach struct {
	version atomic.Int64

	mu       sync.Mutex
	touches  map[vm.Slot]footprint
	children map[vm.Slot][]vm.Slot
	relied   map[outlook]footprint // in this attempt, on those threads never conflicting with it
}

// An outlook is the threads of a class that may yet start others, or those that will not.
type outlook struct {
	class  vm.Slot
	spawns bool
}

// mostReachFailures is how often the guess may fail before it is given up.
const mostReachFailures = 6

func (a *attempt) classOf(thread vm.Slot) vm.Slot {
	if family := a.space.Slot(thread).Family; family != nil && !a.guess.Distinct && !a.guess.Asymmetric[family] {
		return family.Member(0).Slot
	}
	return thread
}

// future returns what some threads and all that they start may touch.
func (r *reach) future(o outlook) (f footprint) {
	if !o.spawns {
		return r.touches[o.class]
	}
	for classes, i := []vm.Slot{o.class}, 0; i < len(classes); i++ {
		f = f.with(r.touches[classes[i]])
		for _, child := range r.children[classes[i]] {
			if !slices.Contains(classes, child) {
				classes = append(classes, child)
			}
		}
	}
	return f
}

// changeReach makes a change to a.facts.reach, and refutes the guess if what was relied on no longer holds.
func (a *attempt) changeReach(change func(*reach)) {
	r := &a.facts.reach
	r.mu.Lock()
	defer r.mu.Unlock()
	change(r)
	for threads, relied := range r.relied {
		if r.future(threads).conflicts(relied) {
			a.facts.learn(func() bool {
				a.facts.reachFailures = a.guess.reachFailures + 1
				return true
			})
		}
	}
}

// learnReach adds a step, which may be blocked, to the reach of its thread.
func (x *expander) learnReach(thread vm.Slot, step *step) {
	var started, joins []vm.Slot
	if o := step.detail; o != nil {
		joins = o.Joins
		for _, e := range o.Events {
			if spawns(e) {
				started = append(started, x.classOf(e.Slot))
			}
		}
	}
	if started == nil && x.alone(thread, joins) {
		return
	}
	step.unlearnt = false
	class := x.classOf(thread)
	if started == nil && x.taught[class].with(step.footprint) == x.taught[class] {
		return
	}
	x.taught[class] = x.taught[class].with(step.footprint)
	x.changeReach(func(r *reach) {
		r.touches[class] = r.touches[class].with(step.footprint)
		r.children[class] = slices.Compact(slices.Sorted(slices.Values(append(started, r.children[class]...))))
		r.version.Add(1)
	})
}

// A pruner picks stubborn sets for one worker. Threads are indexed as in threadSlots.
type pruner struct {
	version int64
	threads []prunedThread
	index   []uint8 // by slot

	// It only counts what it could leave out, until that is worth the risk of a
	// wrong guess; and it rests for a while if even counting is not.
	active      bool
	rest        int
	moves, left int
	windows     int
}

type prunedThread struct {
	twins             threadSet // its class
	own, withChildren prospect

	// In the state at hand:
	*prospect
	next  footprint
	needs threadSet // must be in any set with it
	joins threadSet // one of these must, as it cannot go on without them all
	moves int
}

// A prospect is a worker's copy of what the reach has on an outlook.
type prospect struct {
	outlook
	future, relied footprint
}

func (w *worker) usesSets() bool {
	return !w.options.NoSets && !w.dividing && !w.guess.Outputs && w.guess.reachFailures < mostReachFailures
}

// prune marks the moves, of the state just expanded, that need not be taken.
func (w *worker) prune(moves []move) {
	p := &w.pruner
	if p.rest > 0 {
		p.rest--
		return
	}
	if len(moves) < 2 || len(w.threadSlots) > mostThreads || w.ending || !w.usesSets() {
		return
	}
	if version := w.facts.reach.version.Load(); version != p.version || len(p.threads) != len(w.threadSlots) {
		w.refreshPruner(version)
	}
	set, present, kept := w.stubbornSet(moves)
	w.work += len(p.threads)*len(p.threads) + moveWork*(len(moves)-kept)
	if p.active = p.active || w.options.EagerSets; p.active && kept < len(moves) {
		w.rely(set, present)
		for i := range moves {
			moves[i].pruned = set&(1<<p.index[moves[i].thread]) == 0
		}
	}
	if p.moves, p.left = p.moves+len(moves), p.left+len(moves)-kept; p.moves >= w.limits.prunerWindow {
		if p.active = 5*p.left >= p.moves || p.active && 20*p.left >= p.moves; !p.active {
			p.rest = w.limits.prunerRest
		}
		// Each state stored so far has descendants of its own, so it pays to start again.
		if p.windows++; p.windows == 1 && w.leads && 3*p.left >= p.moves {
			w.facts.learn(func() bool { return raise(&w.facts.setsPay) })
		}
		p.moves, p.left = 0, 0
	}
}

func (w *worker) refreshPruner(version int64) {
	p, r := &w.pruner, &w.facts.reach
	r.mu.Lock()
	defer r.mu.Unlock()
	p.version, p.index, p.threads = version, make([]uint8, w.knownSlots), make([]prunedThread, len(w.threadSlots))
	for i, slot := range w.threadSlots {
		p.index[slot] = uint8(i)
		t := &p.threads[i]
		t.own.outlook, t.withChildren.outlook = outlook{w.classOf(slot), false}, outlook{w.classOf(slot), true}
		t.own.future, t.withChildren.future = r.future(t.own.outlook), r.future(t.withChildren.outlook)
	}
	for i := range p.threads {
		for j := range p.threads {
			if p.threads[i].own.class == p.threads[j].own.class {
				p.threads[i].twins |= 1 << j
			}
		}
	}
}

// stubbornSet returns the set with the fewest moves, the threads that have not
// finished, and how many moves the set has.
func (w *worker) stubbornSet(moves []move) (best, present threadSet, fewest int) {
	p := &w.pruner
	for i := range p.threads {
		t := &p.threads[i]
		t.prospect, t.next, t.joins, t.moves = &t.withChildren, footprint{}, 0, 0
		if id := w.from.at(w.threadSlots[i]); id != 0 && w.threads[id].status != vm.Finished {
			present |= 1 << i
			if t.own.future != t.withChildren.future && !w.maySpawn(id) {
				t.prospect = &t.own
			}
		}
	}
	var seeds [2]threadSet // receivers win a tie, which keeps queues short
	for i := range moves {
		m := &moves[i]
		if m.step == nil {
			return present, present, len(moves)
		}
		t := &p.threads[p.index[m.thread]]
		if t.next, t.moves = t.next.with(m.step.footprint), t.moves+1; m.rises && m.step.drains {
			seeds[0] |= 1 << p.index[m.thread]
		} else if m.rises {
			seeds[1] |= 1 << p.index[m.thread]
		}
	}
	for _, b := range w.blocked {
		t := &p.threads[p.index[b.thread]]
		for _, slot := range b.step.Joins {
			t.joins |= 1 << p.index[slot] & present
		}
		if t.joins == 0 {
			t.next = t.next.with(w.footprintOf(b.step, true))
		}
	}
	for i := range p.threads {
		t := &p.threads[i]
		t.needs = t.twins // a twin's moves are not listed
		for j := range p.threads {
			if t.next.conflicts(p.threads[j].future) {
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

func (x *expander) maySpawn(thread vm.PartID) bool {
	entry := &x.threads[thread]
	if !entry.surveyed {
		entry.surveyed, entry.spawns = true, entry.status == vm.Running && x.stepper.MaySpawn(x.space.Part(thread))
	}
	return entry.spawns
}

// closure grows a set until it is stubborn, or has limit moves.
func (p *pruner) closure(set, present threadSet, limit int) (_ threadSet, moves int) {
	for done := threadSet(0); set != done && moves < limit; {
		i := bits.TrailingZeros64(uint64(set &^ done))
		t := &p.threads[i]
		done, set, moves = done|1<<i, set|t.needs&present, moves+t.moves
		if t.joins&set == 0 {
			set |= t.joins & -t.joins
		}
	}
	return set, moves
}

// rely records that the threads outside a set must never conflict with its steps.
func (w *worker) rely(set, present threadSet) {
	p := &w.pruner
	var next footprint
	for in := set; in != 0; in &= in - 1 {
		next = next.with(p.threads[bits.TrailingZeros64(uint64(in))].next)
	}
	for out := present &^ set; out != 0; out &= out - 1 {
		if t := &p.threads[bits.TrailingZeros64(uint64(out))]; t.relied.with(next) != t.relied {
			t.relied = t.relied.with(next)
			w.changeReach(func(r *reach) { r.relied[t.outlook] = r.relied[t.outlook].with(next) })
		}
	}
}

// queueWayOut adds the higher state that the trap has just found to the search.
// The trap counts on that state being examined, but its moves may be left out.
func (w *worker) queueWayOut(number uint32) error {
	higher, moves := w.trap.wayOut()
	if higher == nil || !w.usesSets() {
		return nil
	}
	visited := &w.shared.visited
	if err := visited.reserve(1); err != nil {
		return err
	}
	if !visited.insert(higher.hash) {
		visited.release(1)
		return nil
	}
	visited.release(0)
	w.unreported[0]++
	for _, move := range moves {
		var err error
		if number, err = w.link(number, move); err != nil {
			return err
		}
	}
	w.output = w.output.add(higher, number)
	return nil
}
