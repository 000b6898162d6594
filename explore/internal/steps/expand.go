package steps

import (
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/potential"
	"pepcheck/explore/search"
	"pepcheck/sched/vm/machine"
)

// Rough costs in nanoseconds, by which searches share the cores.
const (
	MoveWork = 25
	SlowWork = 150
	MissWork = 500

	HeavyWork = 4_000_000 // the most between two looks at the budgets, but for one state
)

// An Expander finds the successors of states. It belongs to one goroutine.
type Expander struct {
	Hooks
	Settings
	Space   *parts.Space
	Stepper *parts.Stepper

	// The state at hand, and what has been found:
	From *State
	Survey
	Moves    []Move
	Built    []uint32 // the states of moves that are not simple
	Branches []Branch // by move, if Explains is set
	Epoch    uint64   // changes with From

	// The move at hand:
	Next   State // its successor, while that is being built
	Age    int   // of the write that it reads
	choice int
	tail   *Step // if its step is a head
	woken  []parts.Slot
	scale  potential.Scale

	ThreadSlots []parts.Slot // the slots for threads, of all states so far
	knownSlots  int
	immortals   uint64 // a bit for each slot that is, of the first immortalsOf
	immortalsOf int
	stamp       uint32
	Work        int   // done since its owner last cleared this
	HalvedMoves int64 // that came by way of Halves

	timed    bool       // a Tick may be enabled
	clock    parts.Slot // see clockOf
	scout    *Expander  // see spinChoice
	scouting bool       // this is one, and takes no ticks

	prospects machine.Prospects // scratch
	swaps     []Swap
	causes    []Cause

	memo
	spare   findings // see Aside
	aside   bool
	marked  []bool
	pending []parts.PartID
}

// Settings say what an Expander's owner needs of it.
type Settings struct {
	Monitor   search.Monitor // judges the calls that the program logs; see calls.go
	SmallMemo int            // steps, at which a memo that mostly misses is emptied

	KeepDetails bool // every step needs its Outcome
	KeepSlots   bool // unreachable objects stay
	KeepTwins   bool // threads with equal parts are each expanded
	Explains    bool // Branches are wanted
}

// A Survey is what expanding a state showed besides its moves.
type Survey struct {
	Ending   bool // a thread is about to exit or fail
	Illegal  bool // the history is not linearizable, which also ends the run
	Progress bool // there is a move that is not spurious
	Rises    bool // and one of those raises the potential
	MayCycle bool // a blocked thread or a task may be part of a cycle of waits
	Blocked  []Blocked
	Limit    error
	timeLeft uint64 // until the first timer that a thread awaits
	leap     uint64 // the least of any step
}

// Blocked is a thread that cannot go on, and its attempt to.
type Blocked struct {
	Thread parts.Slot
	Step   *parts.Outcome
}

// BlockedThreads lists the threads in Blocked.
func (s *Survey) BlockedThreads() (threads []parts.Slot) {
	for _, b := range s.Blocked {
		threads = append(threads, b.Thread)
	}
	return threads
}

// New returns an expander with no hooks, whose Stepper still needs a Driver.
func New(space *parts.Space, settings Settings) *Expander {
	x := &Expander{Settings: settings, Space: space, Stepper: space.NewStepper()}
	x.timed = x.Stepper.M.Ticks()
	x.edges, x.questions = make([]edge, 256), make([]question, 1)
	return x
}

// Part returns the part in a slot of From.
func (x *Expander) Part(slot parts.Slot) *parts.Part { return x.Space.Part(x.From.At(slot)) }

// ThreadsOf returns the slots of s that are for threads.
func (x *Expander) ThreadsOf(s *State) []parts.Slot {
	for ; x.knownSlots < len(s.Parts); x.knownSlots++ {
		if x.Space.Slot(parts.Slot(x.knownSlots)).Thread {
			x.ThreadSlots = append(x.ThreadSlots, parts.Slot(x.knownSlots))
		}
	}
	threads := x.ThreadSlots
	for int(threads[len(threads)-1]) >= len(s.Parts) {
		threads = threads[:len(threads)-1]
	}
	return threads
}

// findings are what an expander has of the states at hand.
type findings struct {
	from     *State
	survey   Survey
	moves    []Move
	built    []uint32
	branches []Branch
}

// Aside lets work expand other states with the same memo, and then puts back the state
// at hand and the moves found so far. Tidy does nothing meanwhile, as those need their steps.
func (x *Expander) Aside(work func()) {
	x.swapFindings()
	defer x.swapFindings()
	work()
}

func (x *Expander) swapFindings() {
	s := &x.spare
	x.From, x.Survey, x.Moves, x.Built, x.Branches, *s = s.from, s.survey, s.moves, s.built, s.branches, findings{x.From, x.Survey, x.Moves, x.Built, x.Branches}
	x.aside = !x.aside
	x.Epoch++
}

// Forget drops the moves found so far.
func (x *Expander) Forget() { x.Moves, x.Built, x.Branches = x.Moves[:0], x.Built[:0], x.Branches[:0] }

func (x *Expander) begin(s *State) {
	blocked := x.Blocked[:0]
	x.From, x.Survey = s, Survey{}
	x.Blocked = blocked
	x.Epoch++
}

// Expand appends the moves from s, and leaves a survey of it.
func (x *Expander) Expand(s *State) {
	x.begin(s)
	if x.Monitor != nil && x.endsHistory() {
		return
	}
	start := len(x.Moves)
	if x.stamp++; x.stamp == 0 {
		x.threads, x.rooted, x.stamp = nil, nil, 1
	}
	for _, slot := range x.ThreadsOf(s) {
		id := s.Parts[slot]
		if id == 0 {
			continue
		}
		switch entry := x.entry(id); {
		case entry.status != parts.Running:
			x.expandStopped(slot, entry.status)
		case entry.seen != x.stamp || x.KeepTwins: // a twin's moves mirror those of the first
			entry.seen = x.stamp
			x.MayCycle = x.MayCycle || entry.holds && x.Space.Part(id).HoldsWhileParked
			if root := entry.root; entry.projected == 0 || !x.followHalves(slot, entry.projected) {
				x.follow(slot, root)
			}
		}
	}
	if x.timed {
		x.passTime(start)
	}
}

// ExpandOnly is Expand, after Forget.
func (x *Expander) ExpandOnly(s *State) {
	x.Forget()
	x.Expand(s)
}

// ExpandThread is ExpandOnly for the moves of one thread, or for the ticks.
func (x *Expander) ExpandThread(s *State, thread parts.Slot) {
	if thread == parts.NoSlot {
		x.ExpandOnly(s)
		others := len(x.Moves) // ticks come last
		for others > 0 && x.Moves[others-1].Thread == parts.NoSlot {
			others--
		}
		if x.Moves = slices.Delete(x.Moves, 0, others); x.Explains {
			x.Branches = slices.Delete(x.Branches, 0, others)
		}
		return
	}
	x.Forget()
	x.begin(s)
	if entry := x.entry(s.Parts[thread]); entry.status == parts.Running {
		x.follow(thread, entry.root)
	} else {
		x.expandStopped(thread, entry.status)
	}
}

// Status returns the status of a part.
func (x *Expander) Status(id parts.PartID) parts.Status {
	if id == 0 {
		return parts.NotThread
	}
	return x.entry(id).status
}

// TurnOf describes one of the moves from the only state expanded since Forget.
func (x *Expander) TurnOf(index int) Turn {
	thread := x.Moves[index].Thread
	return Turn{thread, index - slices.IndexFunc(x.Moves, func(m Move) bool { return m.Thread == thread })}
}

// Potential returns the potential of a state.
func (x *Expander) Potential(s *State) (sum int64) {
	if x.Memory != nil {
		sum = x.Memory.Weight(s)
	}
	for _, id := range s.Parts {
		sum += potential.Weight(x.Space.Part(id), 0)
	}
	return sum
}

func (x *Expander) expandStopped(slot parts.Slot, status parts.Status) {
	switch status {
	case parts.Exiting, parts.Failing:
		x.Ending = true
	case parts.Spinning:
		x.Next.CopyFrom(x.From)
		x.Progress = true
		x.listWhole(slot, nil)
		x.emit(slot, nil, false)
	}
}

// follow walks the memo from a node to each step that the thread can take.
func (x *Expander) follow(thread parts.Slot, at node) {
	s := x.From
	for at.index >= 0 {
		var answer uint32
		switch {
		case at.index == 0:
			x.compute(thread)
			at = x.threads[s.Parts[thread]].root
			continue
		case at.slot != parts.NoSlot:
			answer = s.At(at.slot)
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
	if !step.simple && !step.waits {
		x.take(thread, step)
		return
	}
	if step.watched {
		x.show(thread, step, step.Thread != 0)
	}
	if step.waits {
		x.block(thread, step.Detail, false)
		return
	}
	x.addSimple(thread, step, step.Thread, step.delta[0], step.delta[1], step.rise > 0)
	if x.Explains {
		x.Branches = append(x.Branches, Branch{Choice: x.choice})
	}
}

// branchAt follows each answer to a question that has several. A step has at most one.
func (x *Expander) branchAt(thread parts.Slot, at node) {
	q := x.questions[at.index]
	if q.kind == asksVisible {
		q.count = x.Histories.Visible(thread, q.slot)
	}
	for i := range q.count {
		answer := uint32(i)
		if q.kind == asksVisible {
			x.Age, answer = i, x.Histories.Written(q.slot, i)
		} else {
			x.choice = i
		}
		key := edgeKey(at, answer)
		if x.find(key).key == 0 {
			x.compute(thread)
		}
		x.follow(thread, x.find(key).to)
	}
	x.choice, x.Age = 0, 0
}

func (x *Expander) block(thread parts.Slot, o *parts.Outcome, joins bool) {
	x.Blocked = append(x.Blocked, Blocked{thread, o})
	x.MayCycle = x.MayCycle || x.threads[x.From.Parts[thread]].holds || thread != parts.MainSlot && joins
}

// take finds the moves of a step that is not simple.
func (x *Expander) take(thread parts.Slot, step *Step) {
	if e := step.extras; e != nil && e.suffice {
		if e.spurious && x.choice == 0 {
			x.block(thread, step.Detail, false)
		}
	} else if !x.enables(thread, step) {
		return
	}
	if step.watched {
		x.show(thread, step, true)
	}
	if x.Work += SlowWork + 2*len(x.From.Parts) + 12*len(x.From.Memory); step.extras.light && x.addLight(thread, step) {
		return
	}
	x.woken = x.woken[:0]
	x.wake(thread, step, 0)
}

// enables reports whether From lets a step be taken, and adds to the survey what its Detail shows.
func (x *Expander) enables(thread parts.Slot, step *Step) bool {
	o, s := step.Detail, x.From
	// Under the any clock only Config.NoTimeouts keeps a timer from firing, and no Tick helps that.
	if o.TimeLeft > 0 && x.Stepper.M.IdleClock() && (x.timeLeft == 0 || o.TimeLeft < x.timeLeft) {
		x.timeLeft = o.TimeLeft
	}
	x.leap = machine.Sooner(x.leap, o.Leap)
	waits := o.Blocked
	for _, slot := range o.Joins {
		if x.entry(s.At(slot)).status != parts.Finished {
			waits = true
			break
		}
	}
	switch {
	case waits && x.Age > 0: // a stale read of an object that is gone
		return false
	case waits:
		if step.watched {
			x.show(thread, step, false)
		}
		x.block(thread, o, len(o.Joins) > 0)
		return false
	case o.Limit != nil:
		x.Limit = o.Limit
		return false
	case x.Age > 0 && !x.Histories.Allows(o, x.Age):
		return false
	case o.Spurious && x.choice == 0:
		x.block(thread, o, len(o.Joins) > 0)
	}
	return true
}
