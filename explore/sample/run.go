package sample

import (
	"math/rand/v2"
	"slices"

	"pepcheck/explore/internal/judge"
	"pepcheck/explore/search"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// A run is the execution in progress.
type run struct {
	world   *vm.World
	random  *rand.Rand
	policy  policy
	mood    mood
	lag     lag
	limit   int
	steps   []sched.Step
	threads []*thread // those that have not finished
	exiting int       // how many steps there were when an Exit was first pending; -1 before
	hog     *thread   // must let another thread take the next step
	moves   []sched.Step
}

// A mood is how a run makes the choices that are not a policy's.
type mood struct {
	staleOneIn int  // atomic operations, use a write other than the newest; 0 for never
	faultOneIn int  // calls that can have a fault, have one; 0 until one is met
	wakeups    int  // spurious ones still to come, at most
	stalls     int  // likewise
	stallOneIn int  // steps, try one
	lateExit   bool // the other threads go on after main could have returned
	lateTimers bool // sleeps and timed waits end only when nothing else can happen
	aimed      bool // threads stop before a suspect lock, while others can catch up
}

func drawMood(r *rand.Rand) mood {
	return mood{
		staleOneIn: [...]int{0, 2, 6, 48}[r.IntN(4)],
		wakeups:    [...]int{0, 0, 1, 4}[r.IntN(4)],
		lateExit:   r.IntN(4) > 0,
		lateTimers: r.IntN(3) == 0,
		aimed:      r.IntN(2) == 0,
	}
}

// A tier outranks any priority: a thread runs only if none in a higher tier can.
type tier uint8

const (
	never   tier = iota // running it would show nothing new
	last                // an Exit that the mood puts off
	delayed             // anything else that the mood puts off
	normal
	urgent // a failure, or the first thread after a pause
)

type thread struct {
	id       sched.ThreadID
	role     *role // nil if the survey did not see it
	steps    int
	children int

	// Its pending operation.
	op       sched.Op
	object   int
	tier     tier
	priority float64
	idle     bool // it is a worker that looks for tasks, in a run with a lag

	// For SURW: the accesses to come, its own and those of threads it has yet to start.
	own, unborn int
}

func (t *thread) outranks(other *thread) bool {
	return t.tier > other.tier || t.tier == other.tier && t.priority > other.priority
}

// overdue reports whether t has run so much longer than in the survey that it is
// probably waiting for another thread in a loop.
func (t *thread) overdue() bool {
	const slack = 16
	if t.role == nil {
		return t.steps > slack
	}
	return t.steps > 2*t.role.steps+slack
}

func (s *Sampler) begin() {
	r := &s.run
	if r.lag.oneIn > 0 {
		s.sweep = s.sweep.after(&r.lag)
	}
	s.world.Restore(s.start)
	*r = run{
		world: s.world, random: s.random, mood: drawMood(s.random), limit: s.nextLimit(), exiting: -1,
		steps: r.steps[:0], threads: r.threads[:0], moves: r.moves,
	}
	if s.world.CanStall() {
		r.mood.stalls, r.mood.stallOneIn = [...]int{0, 1, 2, 6}[s.random.IntN(4)], 4<<s.random.IntN(8)
	}
	r.policy = s.nextPolicy(r.limit)
	if survey, ok := r.policy.(*survey); ok {
		s.profile, r.mood = survey, mood{lateExit: true}
	} else if s.lags() {
		s.beginLag()
	}
	s.runs++
	s.task.Executions.Add(1)
	s.running = true
	s.admit(&thread{id: sched.Main, role: s.profile.main}, nil)
}

func (s *Sampler) admit(t, parent *thread) {
	s.run.threads = append(s.run.threads, t)
	s.look(t)
	s.run.policy.started(t, parent)
}

// look notes the operation at which t has paused.
func (s *Sampler) look(t *thread) {
	r := &s.run
	t.op, t.object = s.world.Pending(t.id)
	t.tier, t.idle = normal, false
	switch t.op {
	case sched.Spin:
		t.tier = never
	case sched.Fail:
		t.tier = urgent
		if failure := s.world.Failure(t.id); s.task.Known(search.Key(failure.Kind, failure.Span)) {
			t.tier = last
		}
	case sched.Exit:
		if r.exiting < 0 {
			r.exiting = len(r.steps)
		}
		if r.mood.lateExit {
			t.tier = last
		}
	case sched.Sleep, sched.Rouse:
		if r.mood.lateTimers {
			t.tier = delayed
		}
	case sched.Lock, sched.Action:
		// Stopping a thread that holds nothing would bring no deadlock nearer.
		if r.mood.aimed && len(s.suspects) > 0 && len(s.world.Holds(t.id)) > 0 && s.suspects[s.world.Describe(t.id).Span] {
			t.tier = delayed
		}
	}
}

// step takes one step, or ends the run.
func (s *Sampler) step() error {
	r, w := &s.run, s.world
	if len(r.steps) >= r.limit {
		s.cuts++
		if r.policy == s.profile {
			s.profile.cutAt = r.limit
		}
		return s.end(nil)
	}
	t := r.choose()
	// Background threads may never stop, so an Exit waits only for so long.
	if r.exiting >= 0 && len(r.steps) > 2*r.exiting+r.limit/8 {
		t = r.threads[slices.IndexFunc(r.threads, func(t *thread) bool { return t.op == sched.Exit })]
	}
	if stall, ok := r.lagStep(t); ok {
		r.steps = append(r.steps, stall)
		return w.Step(stall)
	}
	if sleeper, wakeup, ok := r.spuriousWakeup(); ok {
		return s.take(sleeper, wakeup)
	}
	if stall, ok := r.stall(t); ok {
		r.steps = append(r.steps, stall)
		return w.Step(stall)
	}
	if t == nil || t.op == sched.Spin {
		if tick := w.Moves(r.moves[:0], sched.NoThread); len(tick) > 0 && !tick[0].IsStall() {
			r.steps = append(r.steps, tick[0])
			return w.Step(tick[0])
		}
	}
	if t == nil || t.op == sched.Exit || t.op == sched.Fail || t.op == sched.Spin {
		return s.end(t)
	}
	return s.take(t, r.move(t))
}

// choose returns the ready thread that goes next, or nil.
func (r *run) choose() (best *thread) {
	if hog := r.hog; hog != nil {
		r.hog = nil
		first := r.random.IntN(len(r.threads))
		for i := range r.threads {
			if t := r.threads[(first+i)%len(r.threads)]; t != hog && t.tier > last && r.world.Ready(t.id) {
				return t
			}
		}
	}
	for _, t := range r.threads {
		if (best == nil || t.outranks(best)) && r.world.Ready(t.id) {
			best = t
		}
	}
	return best
}

// spuriousWakeup now and then returns one.
func (r *run) spuriousWakeup() (*thread, sched.Step, bool) {
	if r.mood.wakeups > 0 && r.random.IntN(2) == 0 {
		t := r.threads[r.random.IntN(len(r.threads))]
		step := sched.Step{Thread: t.id, Op: t.op, Choice: sched.Spurious}
		if vm.IsSpurious(step) && r.world.Allows(step) {
			r.mood.wakeups--
			return t, step, true
		}
	}
	return nil, sched.Step{}, false
}

// stall now and then returns one, before a step of t. A reading is where most of them tell.
func (r *run) stall(t *thread) (sched.Step, bool) {
	if t == nil || r.mood.stalls == 0 {
		return sched.Step{}, false
	}
	const readings = 4
	if oneIn := r.mood.stallOneIn; r.random.IntN(oneIn) > 0 && (t.op != sched.Now || r.random.IntN(oneIn) >= readings) {
		return sched.Step{}, false
	}
	if r.moves = r.world.Moves(r.moves[:0], sched.NoThread); len(r.moves) == 0 {
		return sched.Step{}, false
	}
	r.mood.stalls--
	return r.moves[r.random.IntN(len(r.moves))], true
}

// move returns one of the steps of a ready thread, but no spurious wakeup.
func (r *run) move(t *thread) sched.Step {
	switch {
	case t.op <= sched.CompareExchange && r.mood.staleOneIn > 0 && r.random.IntN(r.mood.staleOneIn) == 0:
		r.moves = r.world.Moves(r.moves[:0], t.id)
		if r.random.IntN(2) == 0 { // most bugs need only the write before the newest
			return r.moves[min(1, len(r.moves)-1)]
		}
		return r.moves[r.random.IntN(len(r.moves))]
	case t.op == sched.Choose && r.world.AtFault(t.id):
		return r.fault(t)
	case t.op == sched.NotifyOne || t.op == sched.Choose:
		r.moves = r.world.Moves(r.moves[:0], t.id)
		return r.moves[r.random.IntN(len(r.moves))]
	case t.op == sched.Rouse:
		r.moves = r.world.Moves(r.moves[:0], t.id)
		return r.moves[0]
	}
	return sched.Step{Thread: t.id, Op: t.op}
}

// fault answers a choice of faults. Their rate varies from run to run, so that the few
// faults of some come early, and of others late.
func (r *run) fault(t *thread) sched.Step {
	if r.mood.faultOneIn == 0 {
		r.mood.faultOneIn = 2 << r.random.IntN(8)
	}
	if r.random.IntN(r.mood.faultOneIn) != 0 {
		return sched.Step{Thread: t.id, Op: t.op}
	}
	r.moves = r.world.Moves(r.moves[:0], t.id)
	if r.random.IntN(8) != 0 { // the last answer spends a fault on nothing, which only a livelock needs
		r.moves = r.moves[:len(r.moves)-1]
	}
	return r.moves[1+r.random.IntN(len(r.moves)-1)]
}

func (s *Sampler) take(t *thread, step sched.Step) error {
	r := &s.run
	r.policy.stepping(t)
	r.steps = append(r.steps, step)
	if err := s.world.Step(step); err != nil {
		return err
	}
	t.steps++
	switch step.Op {
	case sched.Finish:
		r.threads = slices.DeleteFunc(r.threads, func(other *thread) bool { return other == t })
		r.policy.finished(t)
		return nil
	case sched.Spawn:
		child := &thread{id: sched.ThreadID(s.world.Started() - 1), role: t.role.child(t.children)}
		t.children++
		s.admit(child, t)
		s.mayLag(child)
	}
	s.look(t)
	s.mayLag(t)
	r.policy.paused(t)
	const quantum = 4
	if t.steps%quantum == 0 && t.overdue() {
		r.hog = t
		r.policy.yield(t)
	}
	return nil
}

// end reports what the run shows. The thread that would go next is about to exit,
// fail or spin; it is nil if there is none, or if the run has been cut short.
func (s *Sampler) end(t *thread) error {
	r, w := &s.run, s.world
	if s.running = false; s.options.Observe != nil {
		s.options.Observe(r.steps)
	}
	// A cycle of waits never breaks up, so it is enough to look for one here.
	if threads := judge.Deadlocked(w); threads != nil {
		if err := s.report(judge.Key(w, sched.Deadlock, threads...), sched.Run{Kind: sched.Deadlock}); err != nil || t == nil || t.op == sched.Spin {
			return err
		}
	}
	if t == nil {
		return nil
	}
	r.steps = append(r.steps, sched.Step{Thread: t.id, Op: t.op})
	switch {
	case t.op == sched.Exit:
		judge.Exit(s.task, w, t.id)
		if judge.Suspect(s.task, w, t.id) != "" {
			return judge.Warn(s.task, s.task.Options(s.ctx), w, t.id, r.steps[:len(r.steps)-1])
		}
	case t.op == sched.Fail:
		failure := w.Failure(t.id)
		return s.report(search.Key(failure.Kind, failure.Span), sched.Run{Kind: failure.Kind})
	case !s.task.Config.Endless && s.task.Config.Patience == 0: // every thread that can move spins for ever
		spinners := slices.DeleteFunc(slices.Clone(w.Threads()), func(t sched.ThreadID) bool { return !w.Ready(t) })
		if w.Excuses(spinners) {
			return nil
		}
		return s.report(judge.Key(w, sched.Livelock, spinners...), sched.Run{Kind: sched.Livelock, Cycle: 1})
	}
	return nil
}

func (s *Sampler) report(key string, witness sched.Run) error {
	if !s.task.Known(key) {
		witness.Steps = slices.Clone(s.run.steps)
	}
	return s.task.Found(key, witness)
}
