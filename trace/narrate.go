package trace

import (
	"cmp"
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
	"pepcheck/linearize/monitor"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// A narrator takes steps in a traced world, and writes down those that the user
// would recognise. Threads and objects get their names only at the end, when it
// is known which need numbers.
type narrator struct {
	witness
	idleClock bool

	entries []entry
	threads []*threadStory // by ThreadID
	objects map[int]vm.Object
	paths   pathFinder
	output  []byte // standard output and standard error, as they interleave
	steps   int    // kernel steps so far

	known map[int]string      // by serial, the contents that were last shown
	mask  func(string) string // see masker

	abridgement
	stall stallStory
	faultStory

	sleeper    *entry // see noteOvertaking
	earlyWaker *entry // see noteSleepers

	lines   int // of the log, that calls has
	calls   monitor.Calls
	culprit *monitor.Call // the first whose return no order explains

	cycleFrom int    // the index of the cycle's first entry
	unshown   *entry // the cycle's first step, if that was not worth showing
}

// An entry is a step that still lacks its names.
type entry struct {
	step         result.Step
	thread       sched.ThreadID
	fiber        string
	other        sched.ThreadID // the thread that it starts or joins, or NoThread
	object, lock int            // serials
	read, newest string         // of a stale access
	guarded      []guarded
	growth       int  // in the length of a channel
	blind        bool // it adds to a counter without looking
	printed      bool // the step's value is output
	kernel       int  // the index of its last kernel step
}

type threadStory struct {
	vm.ThreadInfo
	looks int
	last  source.Span
	holds []hold // oldest first
}

type hold struct {
	vm.Held
	since result.Location
}

func newNarrator(program *vm.Program, options vm.Options) (*narrator, error) {
	world, err := vm.NewWorld(program, options)
	if err != nil {
		return nil, err
	}
	world.Trace()
	judge, err := monitorOf(program, options)
	if err != nil {
		return nil, err
	}
	return &narrator{
		witness:   witness{world: world, endless: options.Config.Endless, monitor: judge},
		idleClock: options.Config.Clock != sched.AnyClock,
		objects:   map[int]vm.Object{},
		known:     map[int]string{},
		mask:      masker(options.Config.Env),
	}, nil
}

func (n *narrator) thread(t sched.ThreadID) *threadStory {
	for id := sched.ThreadID(len(n.threads)); id <= t; id++ {
		info := n.world.Thread(id)
		n.threads = append(n.threads, &threadStory{ThreadInfo: info, last: info.Span})
	}
	return n.threads[t]
}

// maxLooks bounds how often a thread's stack is walked in search of a name.
const maxLooks = 8

// look learns more about where t came from.
func (n *narrator) look(t sched.ThreadID) {
	if story := n.thread(t); story.looks < maxLooks {
		story.looks++
		story.ThreadInfo = n.world.Thread(t)
	}
}

func (n *narrator) mention(object vm.Object) int {
	if object.Serial != 0 {
		n.objects[object.Serial] = object
	}
	return object.Serial
}

// locate returns the place of span, or where t last was in the user's code.
func (n *narrator) locate(t sched.ThreadID, span source.Span) result.Location {
	story := n.thread(t)
	if span.IsValid() {
		story.last = span
	}
	return location(story.last)
}

func location(span source.Span) result.Location {
	at := span.Position()
	return result.Location{File: at.Path, Line: at.Line, Column: at.Column}
}

// take takes a step that is enabled.
func (n *narrator) take(step sched.Step) error {
	n.abridge(2)
	if !n.inCycle {
		n.cycleFrom = len(n.entries)
	} else if n.taken == 0 {
		n.cycleFrom, n.unshown = len(n.entries), nil
	}
	e := entry{thread: step.Thread, other: sched.NoThread, kernel: n.steps}
	n.noteStall(step)
	n.steps++
	if step.Op == sched.Tick {
		if e.step.Op = step.Op.String(); step.IsStall() {
			e.step.Value = step.Span().String()
		}
		if last := len(n.entries) - 1; last >= 0 {
			e.step.Location = n.entries[last].step.Location
		}
		n.entries = append(n.entries, e)
		return n.step(step)
	}

	n.look(step.Thread)
	op := n.world.Describe(step.Thread)
	n.findPaths(step.Thread, op)
	e.fiber, e.blind, e.step.Location = op.Fiber, op.Blind, n.locate(step.Thread, op.Span)
	e.guarded, e.printed = n.guardedBy(step.Thread, op.Fiber), step.Op == sched.Print
	switch step.Op {
	case sched.Sleep:
		if op.Within.Short != "_time_out" && op.Within.Short != "_outlast_silence" {
			n.noteOvertaking(&e)
			n.noteSleepers(&e)
		}
	case sched.Spawn:
		e.other = sched.ThreadID(n.world.Started())
	case sched.Join:
		e.other = op.Thread
	}
	cancelled := op.Fiber != "" && n.world.Cancelled(step.Thread)
	if err := n.step(step); err != nil {
		return err
	}
	event := n.world.Event()
	switch step.Op {
	case sched.Spawn:
		n.look(e.other)
	case sched.Print:
		n.output = append(n.output, event.Value...)
	case sched.Lock, sched.TryLock, sched.Unlock, sched.Wait, sched.Wake, sched.Action:
		n.trackHolds(&e)
	}
	shown, known := n.phraseCall(&e)
	if !known {
		shown, known = n.phraseFault(&e, step, &op, event)
	}
	if !known {
		shown, known = n.phraseTask(&e, step, &op, event)
	}
	if !known {
		shown, known = phraseIO(&e, step, op, event)
	}
	if !known {
		shown = phrase(&e, step, op, event)
	}
	if shown {
		noteLateCancel(&e, event, cancelled)
		e.object, e.lock = n.mention(op.Object), n.mention(op.Lock)
		n.dropKnown(&e, step.Op)
		n.entries = append(n.entries, e)
	} else if n.taken == 1 {
		n.unshown = &e
	}
	return nil
}

// noteOvertaking notes the first sleep that ends although a thread that could
// have run all the while has not, which a program may wrongly count on.
func (n *narrator) noteOvertaking(e *entry) {
	if last := len(n.entries) - 1; n.sleeper != nil || last >= 0 && n.entries[last].thread != e.thread {
		return
	}
	for _, t := range n.world.Threads() {
		if pending(n.world, t) != sched.Sleep && n.world.Ready(t) && !n.world.Idle(t) {
			n.sleeper = &entry{step: e.step, thread: e.thread, fiber: e.fiber, other: t, kernel: e.kernel}
			return
		}
	}
}

// trackHolds notes the lock that a step has taken or given up.
func (n *narrator) trackHolds(e *entry) {
	story := n.thread(e.thread)
	now := slices.DeleteFunc(n.world.Holds(e.thread), func(h vm.Held) bool { return h.Mark == ir.MarkWaitingWriter || h.Mark == ir.MarkPassed })
	switch before := len(story.holds); {
	case len(now) > before:
		n.mention(now[0].Object)
		story.holds, e.step.Takes = append(story.holds, hold{now[0], e.step.Location}), true
	case len(now) < before:
		kept := 0
		for kept < len(now) && story.holds[kept].Held == now[len(now)-1-kept] {
			kept++
		}
		story.holds, e.step.Frees = slices.Delete(story.holds, kept, kept+1), true
	}
}

// run returns the steps so far under their names.
func (n *narrator) run(names *names) *result.Run {
	if n.inCycle && n.cycleFrom == len(n.entries) && n.unshown != nil {
		n.entries = append(n.entries, *n.unshown)
	}
	n.abridge(1)
	run := &result.Run{Steps: make([]result.Step, len(n.entries)), Output: string(n.output)}
	if n.taken > 0 {
		run.Cycle = len(n.entries) - n.cycleFrom
	}
	for i := range n.entries {
		e, s := &n.entries[i], &run.Steps[i]
		*s = e.step
		s.Thread, s.Object, s.Lock = names.thread(e.thread, e.fiber), cmp.Or(names.objects[e.object], s.Object), names.objects[e.lock]
		n.tellContents(s, e, names)
		if e.other != sched.NoThread {
			s.Object = names.threads[e.other]
		}
	}
	return run
}
