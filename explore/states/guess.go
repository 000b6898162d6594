package states

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"pepcheck/sched/vm"
)

// A tier is how much a state records for release/acquire.
//
// A run that no interleaving explains has a cycle of conflicts, and coherence
// rules out one whose unsynchronised edges are all on a single atomic. So with at
// most one racing atomic, and no other way to learn of an order without acquiring
// it, interleavings are exact and nothing need be recorded.
type tier uint8

const (
	interleavingTier tier = iota
	flowTier              // interleavings, and a check of their steps that no stale read could matter
	monitorTier           // interleavings, with that check in each state
	viewsTier             // histories and views of the racing atomics
)

// A guess is all that an attempt takes for granted. It does not change.
type guess struct {
	vm.Guess
	tier          tier
	racing        []vm.Slot // the atomics that the tier tracks, in order
	stored        uint32    // those among them that are written other than by updates
	observes      bool      // as in facts; only for the tiers that need it
	reachFailures int       // as in facts
	earlySets     bool      // stubborn sets are used from the first state
	detaches      bool      // a thread can end without being joined

	sequential  bool // the memory model is sequential consistency
	skipFlow    bool
	skipMonitor bool
	ownMonitor  bool // the search does the monitor's job, for every atomic
	allViews    bool
}

// recordsMemory reports whether states have more than their parts.
func (g *guess) recordsMemory() bool { return g.tier >= monitorTier }

// facts is what the steps taken so far show. It only grows, across attempts too.
type facts struct {
	space  *vm.Space
	fresh  atomic.Bool           // there are facts that refute has not seen
	failed atomic.Pointer[guess] // the latest guess that revise rejected

	mu            sync.Mutex
	atomics       map[vm.Slot]*atomicFacts
	tried         map[vm.Slot]bool
	nested        map[vm.Slot][]vm.Slot
	bornWith      map[vm.Slot][]vm.Slot // for a lock made while another thread was about: the atomics always made with it
	families      map[*vm.Family]*familyFacts
	observes      bool // some order is learnt without synchronising
	detaches      bool
	reach         reach
	reachFailures int // how often a stubborn set has turned out not to be one
	setsPay       bool
	blurred       bool // the flow analysis could not rule a stale read out
	stale         bool // a monitor saw that a stale read could matter
}

// atomicFacts covers the accesses made while another thread was about.
type atomicFacts struct {
	locks   []vm.Slot // held at all of them
	counted bool      // all of them were Blind
	moved   bool      // one was fused as if they all commuted
	uses    map[vm.Slot]uses
}

type uses uint8

const (
	writes uses = 1 << iota
	stores
	lags // a load or store, which unlike an update need not meet the newest write
)

type familyFacts struct {
	fewestJoined int // in one step; 0 if never joined
	detached     bool
	notMains     bool // a thread other than main starts or joins one
	needsSlot    bool // see vm.Outcome
}

func newFacts(space *vm.Space) *facts {
	return &facts{
		reach: reach{touches: map[vm.Slot]footprint{}, children: map[vm.Slot][]vm.Slot{}},
		space: space, atomics: map[vm.Slot]*atomicFacts{}, tried: map[vm.Slot]bool{},
		nested: map[vm.Slot][]vm.Slot{}, bornWith: map[vm.Slot][]vm.Slot{}, families: map[*vm.Family]*familyFacts{},
	}
}

// learn changes the facts; change reports whether it did.
func (f *facts) learn(change func() bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if change() {
		f.fresh.Store(true)
	}
}

func raise(fact *bool) bool {
	was := *fact
	*fact = true
	return !was
}

func (f *facts) family(thread vm.Slot) *familyFacts {
	family := f.space.Slot(thread).Family
	if f.families[family] == nil {
		f.families[family] = &familyFacts{}
	}
	return f.families[family]
}

// note learns from a step of thread. Until it spawns, a thread that is alone can
// conflict with no other, so that part of the step is left out.
func (f *facts) note(thread vm.Slot, step *vm.Outcome, alone bool) {
	f.learn(func() (changed bool) {
		changed = step.NeedsSlot && raise(&f.family(thread).needsSlot)
		joined := map[*familyFacts]int{}
		for _, slot := range step.Joins {
			joined[f.family(slot)]++
		}
		for family, count := range joined {
			if family.fewestJoined == 0 || count < family.fewestJoined {
				family.fewestJoined, changed = count, true
			}
			changed = thread != vm.MainSlot && raise(&family.notMains) || changed
		}
		for _, pair := range step.Nested {
			if !alone && !slices.Contains(f.nested[pair[0]], pair[1]) {
				f.nested[pair[0]], changed = append(f.nested[pair[0]], pair[1]), true
			}
		}
		for _, lock := range step.NewLocks {
			changed = !alone && f.noteLock(lock, step.NewAtomics) || changed
		}
		for i := range step.Events {
			switch e := &step.Events[i]; {
			case e.Kind == vm.Spawns:
				family := f.family(e.Slot)
				family.notMains = family.notMains || thread != vm.MainSlot
				alone, changed = false, true // the family may have grown
			case alone:
			case e.Kind == vm.Accesses:
				changed = f.noteAccess(thread, e) || changed
			case e.Kind == vm.Tries && !f.tried[e.Slot]:
				f.tried[e.Slot], changed = true, true
			case e.Kind == vm.Observes:
				changed = raise(&f.observes) || changed
			}
		}
		return changed
	})
}

func (f *facts) noteAccess(thread vm.Slot, e *vm.Effect) bool {
	a := f.atomics[e.Slot]
	if a == nil {
		a = &atomicFacts{locks: slices.Clone(e.Locks), counted: true, uses: map[vm.Slot]uses{}}
		f.atomics[e.Slot] = a
	}
	use := a.uses[thread]
	if e.Access.Writes() {
		use |= writes
	}
	if e.Access == vm.Write {
		use |= stores
	}
	if e.Access != vm.Update || e.Compares {
		use |= lags
	}
	held := len(a.locks)
	a.locks = slices.DeleteFunc(a.locks, func(lock vm.Slot) bool { return !slices.Contains(e.Locks, lock) })
	changed := use != a.uses[thread] || len(a.locks) != held || a.counted && !e.Blind
	a.uses[thread], a.counted = use, a.counted && e.Blind
	return e.Moved && raise(&a.moved) || changed
}

func (f *facts) noteLock(lock vm.Slot, atomics []vm.Slot) bool {
	before, known := f.bornWith[lock]
	f.bornWith[lock] = slices.DeleteFunc(slices.Clone(atomics), func(atomic vm.Slot) bool { return known && !slices.Contains(before, atomic) })
	return !known || len(f.bornWith[lock]) != len(before)
}

// guarded reports whether one lock is held at every access to an atomic. A slot
// is one lock only if no new lock takes it while the atomic is in use.
func (f *facts) guarded(atomic vm.Slot) bool {
	return slices.ContainsFunc(f.atomics[atomic].locks, func(lock vm.Slot) bool {
		atomics, late := f.bornWith[lock]
		return !late || slices.Contains(atomics, atomic)
	})
}

func (f *facts) noteDetached(thread vm.Slot) {
	f.learn(func() bool {
		f.detaches = true
		return raise(&f.family(thread).detached)
	})
}

// refute reports whether the facts rule g out. It is cheap if nothing is new.
func (f *facts) refute(g *guess) bool {
	if f.fresh.Load() {
		return f.revise(g) != nil
	}
	return f.failed.Load() == g
}

// revise returns the most hopeful guess that is weaker than g and fits the
// facts, or nil if g fits them.
func (f *facts) revise(g *guess) *guess {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.fresh.Store(false)
	next := *g
	next.Slots = append(slices.Clone(g.Slots), make([]vm.SlotGuess, f.space.Slots()-len(g.Slots))...)
	next.Asymmetric = map[*vm.Family]bool{}
	maps.Copy(next.Asymmetric, g.Asymmetric)

	next.reachFailures = f.reachFailures
	changed := f.detaches && raise(&next.detaches) || next.reachFailures != g.reachFailures
	changed = f.setsPay && raise(&next.earlySets) || changed
	changed = f.reviseFusion(&next) || changed
	for family, known := range f.families {
		// Swapping two threads must not change which of them a join waits for.
		partly := known.fewestJoined > 0 && (known.fewestJoined < family.Size() || known.detached)
		if partly && swappable(g, family) || known.needsSlot && !g.Distinct && !g.Asymmetric[family] {
			next.Asymmetric[family], changed = true, true
		}
	}
	if !f.reviseMemory(&next) && !changed {
		return nil
	}
	f.failed.Store(g)
	return &next
}

func (f *facts) reviseFusion(g *guess) (changed bool) {
	if g.Unfused {
		return false
	}
	for lock := range f.tried {
		changed = raise(&g.Slots[lock].Tried) || changed
	}
	for slot, a := range f.atomics {
		if a.moved && !f.guarded(slot) && (!a.counted || g.Synchronous) {
			changed = raise(&g.Slots[slot].Unguarded) || changed
		}
	}
	// A thread that takes nested locks in one step is never seen holding only the
	// outer one. That hides a deadlock only if the order of locks has a cycle.
	inner := func(outer vm.Slot) []vm.Slot {
		return slices.DeleteFunc(slices.Clone(f.nested[outer]), func(lock vm.Slot) bool { return g.Slots[lock].Split })
	}
	for outers := slices.Sorted(maps.Keys(f.nested)); ; {
		cycle := vm.FindCycle(outers, inner)
		if cycle == nil {
			return changed
		}
		for _, lock := range cycle {
			g.Slots[lock].Split, changed = true, true
		}
	}
}

func (f *facts) reviseMemory(g *guess) bool {
	if g.sequential {
		return false
	}
	racing := slices.Clone(g.racing)
	for slot, a := range f.atomics {
		if !slices.Contains(g.racing, slot) && (g.allViews || !f.guarded(slot) && f.races(g, a)) {
			racing = append(racing, slot)
		}
	}
	needed := g.tier
	switch {
	case f.stale || g.allViews:
		needed = viewsTier
	case g.ownMonitor || len(racing) == 0 || len(racing) == 1 && !f.observes:
	case g.skipMonitor || len(racing) > awarenessWidth:
		needed = viewsTier
	case g.skipFlow || f.blurred:
		needed = max(needed, monitorTier)
	default:
		needed = max(needed, flowTier)
	}
	slices.Sort(racing)
	var stored uint32
	aware := needed == flowTier || needed == monitorTier
	for i, slot := range racing {
		for _, use := range f.atomics[slot].uses {
			if aware && use&stores != 0 {
				stored |= 1 << i
			}
		}
	}
	observes := aware && f.observes
	if needed == interleavingTier || needed == g.tier && len(racing) == len(g.racing) && stored == g.stored && observes == g.observes {
		return false
	}
	g.tier, g.racing, g.stored, g.observes, g.Synchronous = needed, racing, stored, observes, true
	for _, slot := range racing {
		g.Slots[slot].Unguarded, g.Slots[slot].Weak = true, needed == viewsTier
	}
	return true
}

// races reports whether an access that no lock guards can miss another thread's write.
func (f *facts) races(g *guess, a *atomicFacts) bool {
	for lagger, use := range a.uses {
		for writer, other := range a.uses {
			if use&lags != 0 && other&writes != 0 && (writer != lagger || !f.oneThread(g, writer)) {
				return true
			}
		}
	}
	return false
}

// oneThread reports whether all that is done in a slot is ordered by happens-before.
func (f *facts) oneThread(g *guess, slot vm.Slot) bool {
	if slot == vm.MainSlot {
		return true
	}
	known := f.family(slot)
	return !known.detached && !known.notMains && !swappable(g, f.space.Slot(slot).Family)
}

func swappable(g *guess, family *vm.Family) bool {
	return family.Size() > 1 && !g.Distinct && !g.Asymmetric[family]
}

// symmetric reports whether any threads can swap places.
func (f *facts) symmetric(g *guess) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Keys(f.families)), func(family *vm.Family) bool { return swappable(g, family) })
}
