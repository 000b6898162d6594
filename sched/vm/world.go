package vm

import (
	"slices"
	"strconv"

	"pepcheck/sched"
	"pepcheck/sched/ra"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/machine"
	"pepcheck/sched/vm/mem"
)

// MaxThreads is the most threads that a checked program may have running at once.
const MaxThreads = 10000

var TooManyThreads = "the program runs more than " + strconv.Itoa(MaxThreads) + " threads at once"

// A World is the whole state of one run. It is not safe for concurrent use.
type World struct {
	m      machine.Machine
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
	passLog        []bytecode.Pass
	ended          bool

	stacks  []stack // like records, and then spare ones
	running int     // the one whose registers the machine has

	tracer  *tracer
	numbers []word // scratch for Stamp
}

type objectInfo struct {
	serial   int32       // a thread's ThreadID; for the rest, a number from 1 that never changes
	location ra.Location // an atomic's, once it has a history; else noLocation
}

const noLocation ra.Location = -1

// NewWorld starts the program, and runs main up to its first operation. Errors
// from a World are *Limit, and leave it usable only through Restore.
func NewWorld(p *bytecode.Program, options machine.Options) (w *World, err error) {
	defer bytecode.CatchLimit(&err)
	w = &World{objects: make([]objectInfo, 1)}
	w.m.Init(p, options, worldHost{w})
	w.m.NamesTasks = true
	w.m.Boot()
	w.register(w.m.Thread)
	w.m.RunLocal()
	w.pause()
	return w, nil
}

func (w *World) register(record word) {
	w.objects[w.number(record)].serial = int32(w.started)
	w.records, w.ids = append(w.records, record), append(w.ids, w.started)
	if w.started++; len(w.stacks) < len(w.records) {
		w.stacks = append(w.stacks, stack{})
	}
}

// number returns an object's index in w.objects.
func (w *World) number(object word) ra.Holder {
	if w.m.Heap[object+mem.Identity]>>32 == 0 {
		w.m.Heap[object+mem.Identity] |= word(len(w.objects)) << 32
		w.objects = append(w.objects, objectInfo{location: noLocation})
	}
	return ra.Holder(w.m.Heap[object+mem.Identity] >> 32)
}

// Program returns the program that the world runs.
func (w *World) Program() *Program { return w.m.Program }

// Threads returns the threads that have not finished, in order, until the next step.
func (w *World) Threads() []sched.ThreadID { return w.ids }

// Started returns how many threads there have been.
func (w *World) Started() int { return int(w.started) }

// Computed returns roughly how many loop passes and calls the world's local code has made.
func (w *World) Computed() int { return w.m.Passes() }

// Ended reports whether the run has taken an Exit or Fail step.
func (w *World) Ended() bool { return w.ended }

// Stdout returns what the run has printed to standard output.
func (w *World) Stdout() []byte { return w.stdout }

// Stderr returns what the run has printed to standard error.
func (w *World) Stderr() []byte { return w.stderr }

// Pending returns the next operation of t, one of Threads, and a number that
// identifies its object throughout the run; 0 if it has none.
func (w *World) Pending(t sched.ThreadID) (op sched.Op, object int) {
	w.focus(t)
	if op = w.m.Pending(); op == sched.Join || op == sched.Now {
		return op, 0
	}
	return op, w.serial(w.m.Target())
}

func (w *World) serial(object word) int {
	if !mem.InHeap(object) {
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
	return !w.ended && w.focus(t) && w.wholeSituation().Enables(w.m.Pending())
}

// wholeSituation is the running thread's situation, with what the machine cannot know.
func (w *World) wholeSituation() sched.Situation {
	switch w.m.Pending() {
	case sched.Action:
		return sched.Situation{Held: !w.m.GuardHolds()}
	case sched.Join:
		return sched.Situation{Held: w.m.Heap[w.m.Target()+mem.ThreadStatus] != mem.StatusFinished}
	}
	return w.m.Situation()
}

// Moves appends every step that t can take, the least surprising first. For
// sched.NoThread those are the Tick steps that a search should try, but for SpinTick.
func (w *World) Moves(steps []sched.Step, t sched.ThreadID) []sched.Step {
	if t == sched.NoThread {
		return w.ticks(steps)
	}
	if w.ended || !w.focus(t) {
		return steps
	}
	op, before := w.m.Pending(), len(steps)
	add := func(choice int32) { steps = append(steps, sched.Step{Thread: t, Op: op, Choice: choice}) }
	switch first, _ := w.m.Operands(); {
	case op <= sched.CompareExchange:
		for age := range int32(w.visible(first)) {
			if w.allowsAge(first, age) {
				add(age)
			}
		}
	case op == sched.NotifyOne:
		for i, record := range w.records {
			if w.m.Heap[record+mem.ThreadAsleep] == first {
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
	default:
		situation := w.wholeSituation()
		if situation.Enables(op) {
			add(situation.Choice(op))
		}
		if situation.WakesSpuriously(op) {
			add(sched.Spurious)
		}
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
		if w.ended || !w.focus(step.Thread) || w.m.Pending() != step.Op {
			return false
		}
		return 0 <= step.Choice && int(step.Choice) < w.visible(w.m.Target()) && w.allowsAge(w.m.Target(), step.Choice)
	}
	if step.Op == sched.Tick {
		return w.allowsTick(step)
	}
	var few [4]sched.Step
	return slices.Contains(w.Moves(few[:0], step.Thread), step)
}

// IsSpurious reports whether step is a wakeup that no one caused.
func IsSpurious(step sched.Step) bool {
	return (step.Op == sched.Wake || step.Op == sched.Rouse) && step.Choice == sched.Spurious
}

// Step takes a step that is enabled.
func (w *World) Step(step sched.Step) (err error) {
	defer bytecode.CatchLimit(&err)
	if w.tracer != nil {
		w.tracer.event = Event{}
	}
	w.m.Resumed = w.m.Resumed[:0]
	switch step.Op {
	case sched.Exit, sched.Fail:
		w.ended = true
	case sched.Spin:
	case sched.Tick:
		w.takeTick(step.Choice)
	default:
		if w.m.Crowded() {
			w.m.Host.Collect()
		}
		w.focus(step.Thread)
		w.stacks[w.running].unsaved = false // a collection during the step must not save what it began with
		if w.tracer != nil {
			w.tracer.begin(w)
		}
		if !w.m.Advance(step.Choice) {
			panic("vm: a step was taken that is not enabled")
		}
		w.pause()
		if w.tracer != nil {
			w.tracer.end(w, step)
		}
		if step.Op == sched.Finish {
			w.retire()
		}
	}
	w.endExcusedHang()
	return nil
}

// worldHost is a World as its machine sees it.
type worldHost struct{ *World }

// A World has one heap, and so no names, pins or leaks to watch.

func (worldHost) Acquiring(_, _ word)          {}
func (worldHost) UsesLeaked(_, _ word, _ bool) {}
func (worldHost) StrayUnmark()                 {}

func (w worldHost) Locate(word) word { panic("vm: a World has no named objects that change") }

func (w *World) weak() bool { return w.m.Options.Config.Memory != sched.Sequential }

func (w *World) pass(from, to word) {
	if w.weak() {
		w.memory.Pass(w.number(from), w.number(to))
	}
}

func (w worldHost) Synchronise(object word, order machine.Order) {
	if order&machine.Acquire != 0 {
		w.pass(object, w.m.Thread)
	}
	if order&machine.Release != 0 {
		w.pass(w.m.Thread, object)
	}
}

func (w worldHost) Spawned(record, name word) word {
	if len(w.records) == MaxThreads {
		w.m.Limit(TooManyThreads)
	}
	if w.tracer != nil {
		w.tracer.spawned(w.World, name)
	}
	w.register(record)
	w.pass(w.m.Thread, record)
	return record
}

func (w worldHost) Joined(handle word) { w.pass(handle, w.m.Thread) }

func (w worldHost) Runs(handle word) bool { return handle == w.m.Thread }

func (w worldHost) Notify(condition word, all bool, choice int32) {
	for i, record := range w.records {
		if w.m.Heap[record+mem.ThreadAsleep] == condition && (all || int32(w.ids[i])+1 == choice) {
			w.m.Heap[record+mem.ThreadAsleep] = 0
		}
	}
}

func (w worldHost) Print(stream word, text []byte) {
	if stream >= word(sched.MadeStream) {
		w.logLine(sched.Stream(stream), string(text))
		return
	}
	if stream == 1 {
		w.stdout = append(w.stdout, text...)
	} else {
		w.stderr = append(w.stderr, text...)
	}
	w.m.CheckSize(word(len(w.stdout)+len(w.stderr)) / 8)
	if w.tracer != nil {
		w.tracer.event.Value = string(text)
	}
}
