package rt

import (
	"iter"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"pepcheck/sched"
	"pepcheck/sched/ra"
	"pepcheck/sched/schedule"
)

// A scheduler runs one thread at a time, in the order that its policy picks.
type scheduler struct {
	config sched.Config
	policy policy

	actors  []*actor // by ID
	live    []*actor // those that have not finished, in no order
	newborn *actor   // was spawned in the last step, and has not run yet

	waitingSince map[*Fiber]int // for each that is not running, the steps taken before its wait

	memory     ra.Memory
	locations  ra.Location
	holders    ra.Holder
	spareViews []ra.Holder
	countViews map[*Count]lazyView

	now      uint64        // the virtual clock
	readings uint64        // how much of that readings have added
	ticked   uint64        // the rest of it, after the last Tick
	stalled  time.Duration // since no thread could run
	usesTime bool          // a timer has been made, or the clock read

	taken   int // steps so far
	steps   []sched.Step
	logged  []string // see sched.Stream
	hints   []schedule.Hint
	muted   bool // steps leave no output and no record
	probing bool // an action that succeeds stops there

	// stretch is the local code that is running if the policy suspects it of never
	// ending, and is otherwise nil. Whoever sets it back to nil, the thread or the
	// watchdog, goes on with the run.
	stretch atomic.Pointer[stretch]

	choiceBuf []int32
	waits     sched.Graph
}

// A policy decides the order of steps.
type policy interface {
	// advance takes one step, or ends the run. The watchdog may call it afresh
	// while an earlier call is stuck in a step that was taken.
	advance(*scheduler)

	// patience returns how long a's local code may run before it counts as
	// endless, or 0 for no limit.
	patience(*scheduler, *actor) time.Duration

	// saveAs returns the path for the schedule of a failing run, or "".
	saveAs() string
}

// An actor is a thread under the scheduler. Debuggers read the exported fields.
type actor struct {
	ID       sched.ThreadID
	Thread   *Thread
	Pending  operation  // its next step, or the last one while it runs
	Asleep   *Condition // that it waits on, until it is notified
	Locks    []*Lock    // that it holds
	Finished bool

	*scheduler
	view    ra.Holder
	resume  func() (struct{}, bool)
	yield   func(struct{}) bool
	choice  int32
	uniques sched.Uniques
	peeked  []*Cell  // in the action under way
	watched *stretch // its running local code, if the watchdog knows of it
}

// An operation is a step that a thread is about to take.
type operation struct {
	Op     sched.Op
	At     *Site
	Object *Label // nil if there is none, or it has no name

	lock      *Lock      // Lock, Wake
	condition *Condition // NotifyOne
	target    *actor     // Join
	timer     *Timer     // Sleep, Rouse, and an Action that was refused
	refusal   refusal    // Action
	options   int32      // Choose
	fault     bool       // Choose: any answer but 0 is a fault
	message   string     // Fail
	location  *location  // the atomic operations
	access    access
}

// A stretch is the local code between two operations of a thread.
type stretch struct {
	actor    *actor
	patience time.Duration
}

func newScheduler(config sched.Config, p policy) *scheduler {
	arguments = config.Args
	return &scheduler{config: config, policy: p, waitingSince: map[*Fiber]int{}, countViews: map[*Count]lazyView{}}
}

// run runs the program, and serves as its watchdog.
func (s *scheduler) run() {
	runtime.UnlockOSThread() // a coroutine made on a locked thread can run on no other
	s.start(newThread("main", nil), runMain)
	go s.loop()

	const period = 10 * time.Millisecond
	var last *stretch
	var waited, used time.Duration
	for {
		// Only the periods in which the program got a processor are counted, so time
		// spent stopped or starved hardly is.
		time.Sleep(period)
		before := used
		used = processorTime()
		if current := s.stretch.Load(); current == nil || current != last {
			last, waited = current, 0
		} else if waited += min(period, used-before); waited >= current.patience+Debug.Patience && s.stretch.CompareAndSwap(current, nil) {
			// Nothing can stop the goroutine, so it spins on beside the rest of the run.
			current.actor.Pending = operation{Op: sched.Spin, At: current.actor.Pending.At}
			go s.loop()
		}
	}
}

func (s *scheduler) loop() {
	for {
		if child := s.newborn; child != nil {
			s.newborn = nil
			child.wake()
			continue
		}
		s.debugStop()
		s.policy.advance(s)
	}
}

// start makes t a thread of the run. Its first local code runs before the next step.
func (s *scheduler) start(t *Thread, body func(*Thread)) {
	a := &actor{ID: sched.ThreadID(len(s.actors)), Thread: t, scheduler: s, view: s.newHolder()}
	a.resume, _ = iter.Pull(func(yield func(struct{}) bool) {
		a.yield = yield
		a.watch()
		t.run(body)
	})
	t.actor, s.newborn = a, a
	s.actors, s.live = append(s.actors, a), append(s.live, a)
	Debug.Threads = s.actors
}

func (a *actor) wake() { a.resume() }

// begin waits until the policy picks op, and returns its choice. A fiber calls
// it too: a coroutine switch suspends whichever goroutine asks for it.
func (a *actor) begin(op operation) int32 {
	if a.watched != nil && !a.stretch.CompareAndSwap(a.watched, nil) {
		select {} // the run has gone on without this thread
	}
	a.watched, a.Pending = nil, op
	a.yield(struct{}{})
	return a.choice
}

// end records the step under way, once it has had its effect. From here to its
// next begin, the thread must not change the scheduler.
func (a *actor) end() {
	if a.probing {
		a.Pending.refusal = refusal{}
		a.Pending.timer = nil
		a.probing = false
		a.yield(struct{}{}) // for good, as the run is over
	}
	a.record()
	a.watch()
}

func (a *actor) record() {
	a.log(sched.Step{Thread: a.ID, Op: a.Pending.Op, Choice: a.choice}, &a.Pending)
}

func (a *actor) watch() {
	if patience := a.policy.patience(a.scheduler, a); patience != 0 {
		a.watched = &stretch{a, patience}
		a.stretch.Store(a.watched)
	}
}

func (a *actor) finish() {
	a.begin(operation{Op: sched.Finish})
	a.Finished = true
	a.live = slices.DeleteFunc(a.live, func(other *actor) bool { return other == a })
	a.record()
}

// Hints triple the size of a record, so very long runs do without.
const maxHints = 1 << 20

// trimEvery is how many steps pass before writes that nobody can read are dropped.
const trimEvery = 1 << 10

func (s *scheduler) log(step sched.Step, op *operation) {
	if s.taken++; s.taken%trimEvery == 0 {
		views := make([]ra.Holder, len(s.live))
		for i, a := range s.live {
			views[i] = a.view
		}
		s.memory.Trim(views)
	}
	if s.muted || len(s.steps) == schedule.MaxSteps {
		return
	}
	s.steps = append(s.steps, step)
	Debug.Steps = len(s.steps)
	if len(s.steps) > maxHints {
		s.hints = nil
		return
	}
	var hint schedule.Hint
	if op.At != nil {
		hint.Line = op.At.Line
	}
	if op.Object != nil {
		hint.Object = op.Object.Name
	}
	s.hints = append(s.hints, hint)
}

// choices returns the choices of a's operation, valid until the next call; none
// if it is not enabled. An action has one until an attempt shows otherwise.
func (s *scheduler) choices(a *actor, spurious bool) []int32 {
	s.choiceBuf = s.appendChoices(s.choiceBuf[:0], a, spurious)
	return s.choiceBuf
}

func (s *scheduler) appendChoices(choices []int32, a *actor, spurious bool) []int32 {
	op := &a.Pending
	switch op.Op {
	case sched.Load, sched.Store, sched.Update, sched.CompareExchange:
		return s.ages(choices, a)
	case sched.NotifyOne:
		for _, sleeper := range s.live {
			if sleeper.Asleep == op.condition {
				choices = append(choices, 1+int32(sleeper.ID))
			}
		}
		if len(choices) > 0 {
			return choices
		}
	case sched.Choose:
		for choice := range op.options {
			choices = append(choices, choice)
		}
		return choices
	}
	situation := sched.Situation{
		Held:   op.lock != nil && op.lock.holder != nil || op.target != nil && !op.target.Finished || op.Op == sched.Action && op.refusal.stands(),
		Asleep: a.Asleep != nil,
		Due:    op.timer != nil && s.canFire(op.timer),
		Steady: s.config.NoSpurious,
	}
	if situation.Enables(op.Op) {
		choices = append(choices, situation.Choice(op.Op))
	}
	if spurious && situation.WakesSpuriously(op.Op) {
		choices = append(choices, sched.Spurious)
	}
	return choices
}

// attempt has a take its step with one of its choices, and reports whether it
// did: an action may turn out to await.
func (s *scheduler) attempt(a *actor, choice int32) bool {
	before := s.taken
	if a.choice = choice; a.Pending.Op == sched.Spin {
		a.record()
	} else {
		a.wake()
	}
	return s.taken != before
}

// A lazyView is an object's view, which gets a number when it first holds one.
type lazyView struct {
	known  bool
	holder ra.Holder
}

func (s *scheduler) newHolder() ra.Holder {
	if n := len(s.spareViews); n > 0 {
		holder := s.spareViews[n-1]
		s.spareViews = s.spareViews[:n-1]
		return holder
	}
	s.holders++
	return s.holders - 1
}

func (s *scheduler) discard(v lazyView) {
	if v.known {
		s.memory.Forget(v.holder)
		s.spareViews = append(s.spareViews, v.holder)
	}
}

func (a *actor) acquire(v *lazyView) {
	if v.known {
		a.memory.Pass(v.holder, a.view)
	}
}

func (a *actor) release(v *lazyView) {
	if len(a.memory.View(a.view)) == 0 {
		return
	}
	if !v.known {
		*v = lazyView{true, a.newHolder()}
	}
	a.memory.Pass(a.view, v.holder)
}
