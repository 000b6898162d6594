package states

import (
	"cmp"
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// Rough costs in nanoseconds, by which searches share the cores.
const (
	moveWork = 25
	slowWork = 150
	missWork = 500

	heavyWork = 4_000_000 // the most between two looks at the budgets, but for one state
)

// An expander finds the successors of states. It belongs to one goroutine.
type expander struct {
	*attempt
	memo
	stepper *vm.Stepper
	views   views
	monitor monitor

	flows       bool
	overwritten []uint32 // by PartID: what the flow analysis has been told

	keepDetails bool // every step needs its Outcome
	keepSlots   bool // unreachable objects stay
	keepTwins   bool // threads with equal parts are each expanded

	threadSlots []vm.Slot
	knownSlots  int
	stamp       uint32
	work        int
	coreMoves   int64

	from   *state
	choice int // the branch being followed
	age    int
	tail   vm.PartID // if the step is a core's, what the thread really becomes
	woken  []vm.Slot
	path   []asked

	moves    []move
	built    []uint32 // the states of moves that are not simple
	branches []branch // by move; only while a witness is being written
	explains bool
	survey

	next    state // the successor being built
	scale   scale
	marked  []bool
	pending []vm.PartID
	waits   waitGraph
	auditor auditor
	audits  bool // it is another expander's auditor

	taught      map[vm.Slot]footprint // by class: what it has added to the reach
	leftWaiting map[vm.PartID]bool
}

// A move is a step from some state, and the state that it leads to.
type move struct {
	hash   fingerprint
	step   *step // nil for a Tick or a Spin
	thread vm.Slot
	part   vm.PartID // what the thread becomes, if the step is simple
	built  int32     // where its state is in expander.built; -1 if the step is simple
	rises  bool      // it raises the potential, and is not spurious
	pruned bool      // it is not in the stubborn set
}

func (m *move) spurious() bool { return m.built >= 0 && m.step != nil && m.step.detail.Spurious }

// A branch is how a move resolved the choices in its step.
type branch struct {
	choice, age int
	woken       []vm.Slot // by each of its notifies that wakes one; NoSlot if none slept
}

// A survey is what expanding a state showed besides its moves.
type survey struct {
	ending   bool // a thread is about to exit or fail
	illegal  bool // the history is not linearizable, which also ends the run
	progress bool // there is a move that is not spurious
	rises    bool // and one of those raises the potential
	knotted  bool // a blocked thread or a task may be part of a cycle of waits
	timeLeft uint64
	blocked  []blocked
	limit    error
}

type blocked struct {
	thread vm.Slot
	step   *vm.Outcome
}

func (a *attempt) newExpander() *expander {
	x := &expander{attempt: a, stepper: a.space.NewStepper(&a.guess.Guess), leftWaiting: map[vm.PartID]bool{}}
	x.edges, x.questions = make([]edge, 256), make([]question, 1)
	x.taught = map[vm.Slot]footprint{}
	x.sums = map[sum]vm.PartID{}
	x.views.init(a.guess)
	x.keepTwins = a.guess.recordsMemory() // their views may differ
	x.flows = a.guess.tier == flowTier
	return x
}

// threadsOf returns the slots of s that are for threads.
func (x *expander) threadsOf(s *state) []vm.Slot {
	for ; x.knownSlots < len(s.parts); x.knownSlots++ {
		if x.space.Slot(vm.Slot(x.knownSlots)).Thread {
			x.threadSlots = append(x.threadSlots, vm.Slot(x.knownSlots))
		}
	}
	threads := x.threadSlots
	for int(threads[len(threads)-1]) >= len(s.parts) {
		threads = threads[:len(threads)-1]
	}
	return threads
}

// forget drops the moves found so far.
func (x *expander) forget() { x.moves, x.built, x.branches = x.moves[:0], x.built[:0], x.branches[:0] }

func (x *expander) begin(s *state) {
	x.from, x.survey = s, survey{blocked: x.blocked[:0]}
	x.views.current = nil
}

// expand appends the moves from s, and leaves a survey of it.
func (x *expander) expand(s *state) {
	x.begin(s)
	if x.task.Monitor != nil && x.endsHistory() {
		return
	}
	if x.stamp++; x.stamp == 0 {
		x.threads, x.stamp = nil, 1
	}
	for _, slot := range x.threadsOf(s) {
		id := s.parts[slot]
		if id == 0 {
			continue
		}
		switch entry := x.entry(id); {
		case entry.status != vm.Running:
			x.expandStopped(slot, entry.status)
		case entry.seen != x.stamp || x.keepTwins || entry.holds:
			entry.seen = x.stamp
			x.knotted = x.knotted || entry.holds && x.space.Part(id).Entangled
			if root := entry.root; entry.core == 0 || !x.followCore(slot, entry.core) {
				x.follow(slot, root)
			}
		}
	}
	if !x.progress && !x.ending && x.timeLeft > 0 {
		x.tick()
	}
}

func (x *expander) expandStopped(slot vm.Slot, status vm.Status) {
	switch status {
	case vm.Exiting, vm.Failing:
		x.ending = true
	case vm.Spinning:
		x.next.copyFrom(x.from)
		x.progress = true
		x.emit(slot, nil, false)
	}
}

// follow walks the memo from a node to each step that the thread can take.
func (x *expander) follow(thread vm.Slot, at node) {
	s := x.from
	for at.index >= 0 {
		var answer uint32
		switch {
		case at.index == 0:
			x.compute(thread)
			at = x.threads[s.parts[thread]].root
			continue
		case at.slot != vm.NoSlot:
			answer = s.at(at.slot)
		case x.questions[at.index].kind == asksFresh:
			answer = uint32(x.firstUnused(x.questions[at.index].family, x.questions[at.index].count))
		default:
			x.branchAt(thread, at)
			return
		}
		key := edgeKey(at, answer)
		if at = x.find(key).to; at.index == 0 {
			x.compute(thread)
			at = x.find(key).to
		}
	}
	x.hits++
	step := &x.steps[-at.index-1]
	if step.unlearnt {
		x.learnReach(thread, step)
	}
	if !step.simple && !step.waits {
		x.take(thread, step)
		return
	}
	if step.unchecked {
		x.noteFacts(thread, step)
	}
	if x.flows && step.thread != 0 {
		x.noteFlow(thread, step)
	}
	if step.waits {
		x.block(thread, step.detail)
		return
	}
	x.progress, x.rises = true, x.rises || step.rise > 0
	x.moves = append(x.moves, move{s.hash.plus(step.delta), step, thread, step.thread, -1, step.rise > 0, false})
	if x.explains {
		x.branches = append(x.branches, branch{choice: x.choice})
	}
}

// branchAt follows each answer to a question that has several. A step has at most one.
func (x *expander) branchAt(thread vm.Slot, at node) {
	q := x.questions[at.index]
	if q.kind == asksVisible {
		q.count = x.views.visible(x.from, thread, q.slot)
	}
	for i := range q.count {
		answer := uint32(i)
		if q.kind == asksVisible {
			x.age, answer = i, x.views.written(x.from, q.slot, i)
		} else {
			x.choice = i
		}
		key := edgeKey(at, answer)
		if x.find(key).key == 0 {
			x.compute(thread)
		}
		x.follow(thread, x.find(key).to)
	}
	x.choice, x.age = 0, 0
}

// noteFacts checks the guess against a step that is being taken.
func (x *expander) noteFacts(thread vm.Slot, step *step) {
	alone := x.alone(thread, step.detail.Joins)
	if !alone || !step.seenAlone {
		x.facts.note(thread, step.detail, alone)
	}
	step.unchecked, step.seenAlone = alone && len(step.detail.Events)+len(step.detail.NewLocks) > 0, true
}

// alone reports whether every other thread has been joined, or is among joins.
func (x *expander) alone(thread vm.Slot, joins []vm.Slot) bool {
	for _, slot := range x.threadsOf(x.from) {
		if slot != thread && x.from.parts[slot] != 0 && !slices.Contains(joins, slot) {
			return false
		}
	}
	return !x.guess.detaches
}

func (x *expander) block(thread vm.Slot, o *vm.Outcome) {
	x.blocked = append(x.blocked, blocked{thread, o})
	x.knotted = x.knotted || x.threads[x.from.parts[thread]].holds || thread != vm.MainSlot && len(o.Joins) > 0
}

// take finds the moves of a step that is not simple.
func (x *expander) take(thread vm.Slot, step *step) {
	o, s := step.detail, x.from
	if o.TimeLeft > 0 && (x.timeLeft == 0 || o.TimeLeft < x.timeLeft) {
		x.timeLeft = o.TimeLeft
	}
	waits := o.Blocked
	for _, slot := range o.Joins {
		if x.entry(s.at(slot)).status != vm.Finished {
			waits = true
			break
		}
	}
	switch {
	case waits && x.age > 0: // a stale read of an object that is gone
		return
	case waits:
		if len(o.Joins) > 0 && step.unchecked { // under a wrong symmetry the join may never be enabled
			x.noteFacts(thread, step)
		}
		x.block(thread, o)
		return
	case o.Limit != nil:
		x.limit = o.Limit
		return
	case x.age > 0 && !x.views.allows(s, o, x.age):
		return
	case o.Spurious && x.choice == 0:
		x.block(thread, o)
	}
	if step.unchecked {
		x.noteFacts(thread, step)
	}
	if x.flows {
		x.noteFlow(thread, step)
	}
	x.work += slowWork + 2*len(s.parts) + 12*len(s.memory)
	x.woken = x.woken[:0]
	x.wake(thread, step, 0)
}

// wake branches on whom the step's notifies wake, from the one at index on.
func (x *expander) wake(thread vm.Slot, step *step, index int) {
	notifies := step.detail.Notifies
	for index < len(notifies) && notifies[index].All {
		index++
	}
	if index == len(notifies) {
		x.build(thread, step)
		return
	}
	condition, depth, none := notifies[index].Condition, len(x.woken), true
	if !slices.Contains(notifies[:index], vm.Notify{Condition: condition, All: true}) {
		threads := x.threadsOf(x.from)
		sleeps := func(slot vm.Slot) bool {
			id := x.from.parts[slot]
			return id != 0 && slot != thread && x.entry(id).asleep == condition && !slices.Contains(x.woken[:depth], slot)
		}
		for i, slot := range threads {
			twin := func(other vm.Slot) bool { return x.from.parts[other] == x.from.parts[slot] && sleeps(other) }
			if sleeps(slot) && (x.keepTwins || !slices.ContainsFunc(threads[:i], twin)) {
				x.woken, none = append(x.woken[:depth], slot), false
				x.wake(thread, step, index+1)
			}
		}
	}
	if none {
		x.woken = append(x.woken[:depth], vm.NoSlot)
		x.wake(thread, step, index+1)
	}
	x.woken = x.woken[:depth]
}

// put changes a slot of x.next.
func (x *expander) put(slot vm.Slot, id vm.PartID) {
	before, after := x.space.Part(x.next.at(slot)), x.space.Part(id)
	x.next.hash = x.next.hash.replace(before, after)
	x.scale.replace(slot, before, after)
	x.next.set(slot, id)
}

// putOutput adds what a step prints or tallies to x.next. It is false if the tally rules the step out.
func (x *expander) putOutput(o *vm.Outcome) bool {
	switch output := x.space.Part(x.next.at(vm.OutputSlot)); {
	case o.Printed != "":
		x.put(vm.OutputSlot, x.stepper.Printed(output, o.Printed).ID)
	case len(o.Passes) > 0:
		if output = x.stepper.Tallied(output, o.Passes); output == nil {
			return false
		}
		x.put(vm.OutputSlot, output.ID)
	}
	return true
}

// build makes the state after a step, whose choices are all made.
func (x *expander) build(thread vm.Slot, step *step) {
	o, next := step.detail, &x.next
	next.copyFrom(x.from)
	if !x.putOutput(o) {
		return
	}
	notify := func(slot vm.Slot) {
		woken := x.stepper.Notified(x.space.Part(next.parts[slot])).ID
		if x.flows {
			x.noteNotified(next.parts[slot], woken)
		}
		x.put(slot, woken)
	}
	for _, slot := range x.woken {
		if slot != vm.NoSlot {
			notify(slot)
		}
	}
	for _, n := range o.Notifies {
		for _, slot := range x.threadsOf(x.from) {
			if id := next.parts[slot]; n.All && id != 0 && slot != thread && x.entry(id).asleep == n.Condition {
				notify(slot)
			}
		}
	}
	x.put(thread, cmp.Or(x.tail, step.thread))
	for _, c := range o.Counts {
		key := sum{uint64(next.parts[c.Slot]), c.Amount}
		after, ok := x.sums[key]
		if !ok {
			after = x.stepper.Counted(x.space.Part(next.parts[c.Slot]), c.Amount).ID
			x.sums[key] = after
		}
		x.put(c.Slot, after)
	}
	for _, slot := range o.Joins {
		x.put(slot, 0)
	}
	for _, c := range step.changes {
		x.put(c.slot, c.part)
	}
	if x.task.Monitor != nil && x.guess.tier != viewsTier {
		x.logLines(thread, o)
	}
	switch x.guess.tier {
	case viewsTier:
		x.applyViews(thread, step)
	case monitorTier:
		x.applyMonitor(thread, step)
	default:
		if o.Drops && !x.keepSlots {
			x.sweep(nil)
		}
	}
	rises := x.scale.settle() > 0 && !o.Spurious
	x.progress, x.rises = x.progress || !o.Spurious, x.rises || rises
	x.emit(thread, step, rises)
}

// tick moves the idle clock on to the first timer that a thread waits for.
func (x *expander) tick() {
	x.next.copyFrom(x.from)
	var now uint64
	clock := vm.NoSlot
	for slot, id := range x.from.parts {
		if reading, ok := x.stepper.ClockReading(x.space.Part(id)); ok {
			now, clock = reading, vm.Slot(slot)
		}
	}
	for slot, id := range x.from.parts {
		if part := x.space.Part(id); part.Status != vm.NotThread || vm.Slot(slot) == clock {
			x.put(vm.Slot(slot), x.stepper.Later(part, now, x.timeLeft).ID)
		}
	}
	x.facts.learn(func() bool { return raise(&x.facts.observes) })
	switch x.guess.tier {
	case viewsTier:
		x.views.after.Decode(x.from.memory)
		x.finishViews(false)
	case monitorTier:
		x.tickMonitor()
	case flowTier:
		x.facts.learn(func() bool { return raise(&x.facts.blurred) })
	}
	x.progress, x.rises = true, x.scale.settle() > 0
	x.emit(vm.Slot(sched.NoThread), nil, false)
}

// emit adds the move to x.next.
func (x *expander) emit(thread vm.Slot, step *step, rises bool) {
	x.moves = append(x.moves, move{x.next.hash, step, thread, 0, int32(len(x.built)), rises, false})
	x.built = append(append(append(x.built, uint32(len(x.next.parts)), uint32(len(x.next.memory))), x.next.parts...), x.next.memory...)
	if x.explains {
		b := branch{choice: x.choice, woken: slices.Clone(x.woken)}
		if x.age > 0 {
			b.age = x.views.scheduleAge(x.from, step.detail, x.age)
		}
		x.branches = append(x.branches, b)
	}
}

// apply sets to to the state that a move from s leads to.
func (x *expander) apply(to, s *state, m *move) {
	if m.built >= 0 {
		words := x.built[m.built:]
		parts, memory := words[2:2+words[0]], words[2+words[0]:][:words[1]]
		to.copyFrom(&state{parts, memory, m.hash})
		return
	}
	to.parts, to.hash = append(to.parts[:0], s.parts...), m.hash
	to.parts[m.thread] = m.part
	for _, c := range m.step.changes {
		to.set(c.slot, c.part)
	}
}

// firstState returns the state that booting led to.
func (x *expander) firstState(o *vm.Outcome) state {
	x.next = state{}
	x.put(vm.MainSlot, o.Thread.ID)
	for _, c := range o.Changes {
		x.put(c.Slot, c.Part.ID)
	}
	x.putOutput(o)
	if x.guess.tier != viewsTier {
		x.logLines(vm.MainSlot, o)
	}
	switch x.guess.tier {
	case viewsTier:
		x.startViews(o)
	case monitorTier:
		x.storeMonitor(x.loadMonitor())
	}
	x.scale.settle()
	return x.next
}
