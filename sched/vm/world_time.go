package vm

import (
	"math"
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/sched"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

func tick(choice int32) sched.Step {
	return sched.Step{Thread: sched.NoThread, Op: sched.Tick, Choice: choice}
}

func (w *World) clock() []word { return w.m.Object(w.m.Clock()) }

// Lend implements machine.Host.
func (worldHost) Lend(word) machine.Loan { panic("vm: a World has no named objects that change") }

// ticks appends the Tick steps that a search should try: the one by which time passes when no
// thread can do more than spin in its own code, or else the stalls, shortest first.
func (w *World) ticks(steps []sched.Step) []sched.Step {
	if w.ended || !w.m.IdleClock() && !w.m.ReadsClock {
		return steps
	}
	if !slices.ContainsFunc(w.ids, func(t sched.ThreadID) bool { return w.Ready(t) && w.m.Pending() != sched.Spin }) {
		if left := w.timeLeft(); left > 0 && !slices.ContainsFunc(w.ids, w.Ready) {
			return append(steps, tick(0))
		} else if left > 0 && !w.m.Options.Config.FixedDraws {
			return append(steps, tick(machine.Prospects{Due: w.due()}.SpinChoice(w.m.Now())))
		}
		return steps
	}
	if !w.CanStall() {
		return steps
	}
	prospects := machine.Prospects{Due: w.due(), Leap: w.leap()}
	var few [4]int32
	for _, choice := range w.m.Stalls(few[:0], w.clock(), prospects) {
		steps = append(steps, tick(choice))
	}
	return steps
}

// CanStall reports whether the program can ever take a Tick that is a stall.
func (w *World) CanStall() bool { return w.m.CountsStalls() || w.m.ReadsClock && !w.m.IdleClock() }

// due is machine.AppendDue for all threads.
func (w *World) due() []word {
	if !w.m.IdleClock() || !w.m.Uses(ir.TimerNew) {
		return nil
	}
	return w.m.AppendDue(nil, w.live())
}

// leap returns the least machine.Leap of the threads that are about to read the clock.
func (w *World) leap() (least word) {
	for _, t := range w.ids {
		if w.m.ReadsClock && w.focus(t) && w.m.Pending() == sched.Now {
			least = machine.Sooner(least, w.m.Leap())
		}
	}
	return least
}

// timeLeft returns the nanoseconds until the first timer is due that keeps a thread waiting; 0 if none does.
func (w *World) timeLeft() (left word) {
	for _, t := range w.ids {
		if w.m.IdleClock() && !w.Ready(t) && w.m.AwaitedTimer() != 0 {
			left = machine.Sooner(left, w.m.TimeLeft(w.m.AwaitedTimer()))
		}
	}
	return left
}

// allowsTick is Allows for a Tick. A stall can have any length, not only one that Moves offers.
func (w *World) allowsTick(step sched.Step) bool {
	switch {
	case w.ended || step.Thread != sched.NoThread:
		return false
	case step.Choice == 0:
		return !slices.ContainsFunc(w.ids, w.Ready) && w.timeLeft() > 0
	case step.Choice > 0:
		return w.m.HasClock() && w.m.AllowsStall(w.clock(), word(step.Choice))
	}
	longest, ok := w.spinTick(math.MaxInt) // the search that offered it may keep states more cheaply
	return ok && step.Choice >= longest.Choice
}

func (w *World) takeTick(choice int32) {
	var idle word
	if choice == 0 {
		idle = w.timeLeft()
	}
	w.m.PassTime(w.m.Heap, w.m.Now(), choice, idle)
}

// mostSpinStates is how many states the threads of a World may go round in, to count as spinning.
// The search keeps a copy of each, so mostSpinWords limits their heaps together.
const (
	mostSpinStates = 1 << 15
	mostSpinWords  = 1 << 25
)

// SpinTick returns the Tick by which time passes if the threads that can run only spin: whatever
// they do, they can come back to this state, and can neither end the run nor all come to wait.
// That takes a search to tell, so Moves leaves it out.
func (w *World) SpinTick() (step sched.Step, ok bool) { return w.spinTick(mostSpinWords) }

func (w *World) spinTick(mostWords int) (step sched.Step, ok bool) {
	if w.ended || !w.m.IdleClock() || w.m.Options.Config.FixedDraws {
		return step, false
	}
	prospects := machine.Prospects{Due: w.due()}
	if prospects.Due == nil && !w.m.ReadsClock {
		return step, false
	}
	scout := w.fork()
	states, index := []*Snapshot{scout.Snapshot()}, map[[16]byte]int{scout.UntimedFingerprint(): 0}
	var spin sched.Spinning
	words := 0
	for open := []int{0}; len(open) > 0; {
		from := open[len(open)-1]
		open = open[:len(open)-1]
		scout.Restore(states[from])
		prospects.Leap = machine.Sooner(prospects.Leap, scout.leap())
		var moves []sched.Step
		for _, t := range scout.ids {
			moves = scout.Moves(moves, t)
		}
		if moves = slices.DeleteFunc(moves, IsSpurious); len(moves) == 0 || len(states) > mostSpinStates || words > mostWords {
			return step, false
		}
		for _, move := range moves {
			scout.Restore(states[from])
			if move.Op == sched.Exit || move.Op == sched.Fail || scout.Step(move) != nil {
				return step, false
			}
			key := scout.UntimedFingerprint()
			if _, known := index[key]; !known {
				index[key], open, states = len(states), append(open, len(states)), append(states, scout.Snapshot())
				words += len(scout.m.Heap)
			}
			spin.Add(from, index[key])
		}
	}
	step = tick(prospects.SpinChoice(w.m.Now()))
	return step, step.Choice != 0 && spin.AllReturn()
}

// fork returns a world in the same state, and leaves this one as it is, which Snapshot does not.
func (w *World) fork() *World {
	w.saveStacks()
	twin := &World{records: slices.Clone(w.records), ids: slices.Clone(w.ids), started: w.started, serials: w.serials}
	twin.objects, twin.locations, twin.log = slices.Clone(w.objects), w.locations, w.log.fork()
	twin.memory.Decode(w.encodeMemory(firstLocations(w.locations), firstHolders(len(w.objects)), true))
	twin.m.Init(w.m.Program, w.m.Options, worldHost{twin})
	twin.m.Heap, twin.m.Texts, twin.m.Globals = slices.Clone(w.m.Heap), slices.Clone(w.m.Texts), w.m.Globals
	twin.m.NamesTasks = true
	twin.unloadStacks()
	return twin
}

// UntimedFingerprint is Fingerprint without the time, and without the Instants and deadlines that
// move with it. Only a search can tell whether two such states have the same futures.
func (w *World) UntimedFingerprint() [16]byte {
	live := w.live()
	if w.m.ReadsClock {
		w.m.MaskTimes(live)
	}
	return machine.HashWords(live).Bytes()
}

// Overstalled reports whether the run has had a longer stall than its clock allows, so that
// nothing is expected of its test code any more; see sched.Config.LongStalls.
func (w *World) Overstalled() bool {
	return w.m.Options.Config.LongStalls && w.m.CountsStalls() && machine.Overstalled(w.clock())
}

// Excuses reports whether it is no bug that some threads wait or spin for ever, since the run is
// Overstalled and they and their tasks are all in test code.
func (w *World) Excuses(threads []sched.ThreadID) bool {
	if !w.Overstalled() {
		return false
	}
	var places []source.Span
	for _, t := range threads {
		places = append(places, machine.ParkedAt(w.Tasks(t))...)
		w.focus(t)
		places = append(places, w.m.UserSpan())
	}
	return w.m.OnlyTestCode(places)
}

// endExcusedHang has the oldest thread exit if nothing can happen, and that is no bug.
func (w *World) endExcusedHang() {
	if w.Overstalled() && w.Stalled() && w.Excuses(w.ids) {
		w.focus(w.ids[0])
		w.stacks[0].unsaved = false
		w.m.Heap[w.m.Thread+mem.ThreadAsleep] = 0
		w.m.EndWell()
		w.m.RunLocal()
		w.pause()
	}
}
