package vm

import (
	"slices"
	"strconv"

	"pepcheck/sched"
	"pepcheck/sched/ra"
)

// MaxThreads is the most threads that a checked program may have running at once.
const MaxThreads = 10000

var tooManyThreads = "the program runs more than " + strconv.Itoa(MaxThreads) + " threads at once"

// A World is the whole state of one run. It is not safe for concurrent use.
type World struct {
	machine
	memory ra.Memory

	records []word // the threads that have not finished, oldest first
	ids     []sched.ThreadID
	started sched.ThreadID

	// objects is indexed by the number in an object's identity word, which is
	// also its ra.Holder. Entry 0 is unused.
	objects   []objectInfo
	locations ra.Location
	serials   int32

	stdout, stderr []byte
	log            callLog
	passLog        []Pass
	ended          bool

	deep map[sched.ThreadID]deepStack
	lent []word // the machine's own stack, while it is on a deep one

	tracer *tracer
}

type objectInfo struct {
	serial   int32       // a thread's ThreadID; for the rest, a number from 1 that never changes
	location ra.Location // an atomic's, once it has a history; else noLocation
}

const noLocation ra.Location = -1

// NewWorld starts the program, and runs main up to its first operation. Errors
// from a World are *Limit, and leave it usable only through Restore.
func NewWorld(p *Program, options Options) (w *World, err error) {
	defer catchLimit(&err)
	w = &World{objects: make([]objectInfo, 1)}
	w.init(p, options, w)
	w.boot()
	w.register(w.thread)
	w.runLocal()
	w.pause()
	return w, nil
}

func (w *World) register(record word) {
	w.objects[w.number(record)].serial = int32(w.started)
	w.records, w.ids = append(w.records, record), append(w.ids, w.started)
	w.started++
}

// number returns an object's index in w.objects.
func (w *World) number(object word) ra.Holder {
	if w.heap[object+identity]>>32 == 0 {
		w.heap[object+identity] |= word(len(w.objects)) << 32
		w.objects = append(w.objects, objectInfo{location: noLocation})
	}
	return ra.Holder(w.heap[object+identity] >> 32)
}

// Threads returns the threads that have not finished, in order, until the next step.
func (w *World) Threads() []sched.ThreadID { return w.ids }

// Started returns how many threads there have been.
func (w *World) Started() int { return int(w.started) }

// Computed returns roughly how many loop passes and calls the world's local code has made.
func (w *World) Computed() int { return w.passes() }

// Ended reports whether the run has taken an Exit or Fail step.
func (w *World) Ended() bool { return w.ended }

// Stdout returns what the run has printed to standard output.
func (w *World) Stdout() []byte { return w.stdout }

// Stderr returns what the run has printed to standard error.
func (w *World) Stderr() []byte { return w.stderr }

// focus makes t the running thread, if it has started and not finished.
func (w *World) focus(t sched.ThreadID) bool {
	i, ok := slices.BinarySearch(w.ids, t)
	if ok && !w.enterDeep(t) {
		w.enter(w.records[i])
	}
	return ok
}

// Pending returns the next operation of t, one of Threads, and a number that
// identifies its object throughout the run; 0 if it has none.
func (w *World) Pending(t sched.ThreadID) (op sched.Op, object int) {
	w.focus(t)
	if op = w.pending(); op == sched.Join || op == sched.Now {
		return op, 0
	}
	return op, w.serial(w.target())
}

func (w *World) serial(object word) int {
	if !inHeap(object) {
		return 0
	}
	number := w.number(object)
	if info := &w.objects[number]; info.serial == 0 {
		w.serials++
		info.serial = w.serials
	}
	return int(w.objects[number].serial)
}

// Ready reports whether t has a step to take other than a spurious wakeup.
func (w *World) Ready(t sched.ThreadID) bool {
	if w.ended || !w.focus(t) {
		return false
	}
	switch first, second := w.operands(); w.pending() {
	case sched.Lock:
		return !w.isHeld(first)
	case sched.Wake:
		return !w.asleep() && !w.isHeld(second)
	case sched.Rouse:
		return !w.asleep() || w.canFire(second)
	case sched.Action:
		return w.guardHolds()
	case sched.Join:
		return w.heap[first+threadStatus] == statusFinished
	case sched.Sleep:
		return w.canFire(first)
	}
	return true
}

// Moves appends every step that t can take, the least surprising first. For
// sched.NoThread that is a Tick, if one is enabled.
func (w *World) Moves(steps []sched.Step, t sched.ThreadID) []sched.Step {
	if t == sched.NoThread {
		if w.tickSpan() > 0 {
			steps = append(steps, sched.Step{Thread: t, Op: sched.Tick})
		}
		return steps
	}
	ready := w.Ready(t)
	if w.ended || !w.focus(t) {
		return steps
	}
	op, before := w.pending(), len(steps)
	add := func(choice int32) { steps = append(steps, sched.Step{Thread: t, Op: op, Choice: choice}) }
	switch first, second := w.operands(); {
	case op <= sched.CompareExchange:
		for age := range int32(w.visible(first)) {
			if w.allowsAge(first, age) {
				add(age)
			}
		}
	case op == sched.Wake && w.asleep():
		if !w.isHeld(second) {
			add(sched.Spurious)
		}
	case op == sched.Rouse && w.asleep():
		if ready {
			add(sched.TimedOut)
		}
		add(sched.Spurious)
	case op == sched.NotifyOne:
		for i, record := range w.records {
			if w.heap[record+threadAsleep] == first {
				add(int32(w.ids[i]) + 1)
			}
		}
		if len(steps) == before {
			add(0)
		}
	case op == sched.Choose:
		for choice := range int32(first) {
			add(choice)
		}
	case ready:
		add(0)
	}
	return steps
}

// AllMoves appends every step that is enabled.
func (w *World) AllMoves(steps []sched.Step) []sched.Step {
	for _, t := range w.ids {
		steps = w.Moves(steps, t)
	}
	return w.Moves(steps, sched.NoThread)
}

// Allows reports whether step is enabled.
func (w *World) Allows(step sched.Step) bool {
	if step.Op <= sched.CompareExchange { // a history can be long
		if w.ended || !w.focus(step.Thread) || w.pending() != step.Op {
			return false
		}
		return 0 <= step.Choice && int(step.Choice) < w.visible(w.target()) && w.allowsAge(w.target(), step.Choice)
	}
	var few [4]sched.Step
	return slices.Contains(w.Moves(few[:0], step.Thread), step)
}

// IsSpurious reports whether step is a wakeup that no one caused.
func IsSpurious(step sched.Step) bool {
	return (step.Op == sched.Wake || step.Op == sched.Rouse) && step.Choice == sched.Spurious
}

// tickSpan returns how far a Tick would move time; 0 if none is enabled.
func (w *World) tickSpan() (span word) {
	if !w.idleClock() || w.ended {
		return 0
	}
	for _, t := range w.ids {
		if w.Ready(t) {
			return 0
		}
		if timer := w.awaitedTimer(); timer != 0 && (span == 0 || w.timeLeft(timer) < span) {
			span = w.timeLeft(timer)
		}
	}
	return span
}

// Step takes a step that is enabled.
func (w *World) Step(step sched.Step) (err error) {
	defer catchLimit(&err)
	if w.tracer != nil {
		w.tracer.event = Event{}
	}
	w.resumed = w.resumed[:0]
	switch step.Op {
	case sched.Exit, sched.Fail:
		w.ended = true
	case sched.Spin:
	case sched.Tick:
		var now word
		if w.readsClock {
			now = w.now()
		}
		w.passTime(w.heap, now, w.tickSpan())
	default:
		if w.crowded() {
			w.collect()
		}
		w.focus(step.Thread)
		delete(w.deep, step.Thread)
		if w.tracer != nil {
			w.tracer.begin(w)
		}
		if !w.advance(step.Choice) {
			panic("vm: a step was taken that is not enabled")
		}
		w.pauseDeep(step.Thread)
		if w.tracer != nil {
			w.tracer.end(w, step)
		}
		if step.Op == sched.Finish {
			i := slices.Index(w.ids, step.Thread)
			w.records, w.ids = slices.Delete(w.records, i, i+1), slices.Delete(w.ids, i, i+1)
		}
	}
	return nil
}

func (w *World) locate(word) word { panic("vm: a World has no named objects that change") }

func (w *World) weak() bool { return w.options.Config.Memory != sched.Sequential }

func (w *World) pass(from, to word) {
	if w.weak() {
		w.memory.Pass(w.number(from), w.number(to))
	}
}

func (w *World) synchronise(object word, order Order) {
	if order&Acquire != 0 {
		w.pass(object, w.thread)
	}
	if order&Release != 0 {
		w.pass(w.thread, object)
	}
}

func (w *World) spawned(record, name word) word {
	if len(w.records) == MaxThreads {
		w.limit(tooManyThreads)
	}
	if w.tracer != nil {
		w.tracer.spawned(w, name)
	}
	w.register(record)
	w.pass(w.thread, record)
	return record
}

func (w *World) joined(handle word) { w.pass(handle, w.thread) }

func (w *World) runs(handle word) bool { return handle == w.thread }

func (w *World) notify(condition word, all bool, choice int32) {
	for i, record := range w.records {
		if w.heap[record+threadAsleep] == condition && (all || int32(w.ids[i])+1 == choice) {
			w.heap[record+threadAsleep] = 0
		}
	}
}

func (w *World) print(stream word, text []byte) {
	if stream >= word(sched.MadeStream) {
		w.logLine(sched.Stream(stream), string(text))
		return
	}
	if stream == 1 {
		w.stdout = append(w.stdout, text...)
	} else {
		w.stderr = append(w.stderr, text...)
	}
	w.checkSize(word(len(w.stdout)+len(w.stderr)) / 8)
	if w.tracer != nil {
		w.tracer.event.Value = string(text)
	}
}
