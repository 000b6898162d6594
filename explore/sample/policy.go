package sample

import "pepcheck/sched"

// A policy sets the priorities of a run's threads.
type policy interface {
	// started tells of a new thread, at its first operation. Main has no parent.
	started(t, parent *thread)
	// stepping tells that t is about to take its pending operation.
	stepping(t *thread)
	// paused tells that t has reached its next operation.
	paused(t *thread)
	finished(t *thread)
	// yield tells that t seems to be spinning.
	yield(t *thread)
}

// pos is partial-order sampling.
type pos struct{ *run }

func (p pos) started(t, _ *thread) { p.paused(t) }
func (p pos) paused(t *thread)     { t.priority = p.random.Float64() }
func (pos) finished(*thread)       {}
func (pos) yield(*thread)          {}

func (p pos) stepping(t *thread) {
	if t.object == 0 {
		return
	}
	for _, other := range p.threads {
		if other.object == t.object && (t.op != sched.Load || other.op != sched.Load) {
			p.paused(other)
		}
	}
}

// pct is probabilistic concurrency testing. Threads start with priorities above 0,
// and drop below all others at a change point.
type pct struct {
	*run
	changes map[int]bool // by the number of steps taken
	lowest  float64
}

func newPCT(r *run, profile *survey) *pct {
	p := &pct{run: r, changes: map[int]bool{}}
	// A bug of depth d needs d-1 change points, and most bugs are shallow.
	for range [...]int{1, 1, 1, 2, 2, 3, 4, 6}[r.random.IntN(8)] {
		p.changes[1+r.random.IntN(max(profile.steps, 1))] = true
	}
	return p
}

func (p *pct) started(t, _ *thread) { t.priority = p.random.Float64() }
func (*pct) stepping(*thread)       {}
func (*pct) finished(*thread)       {}

func (p *pct) paused(t *thread) {
	if p.changes[len(p.steps)] {
		p.yield(t)
	}
}

func (p *pct) yield(t *thread) {
	p.lowest--
	t.priority = p.lowest
}

// surw is the selectively uniform random walk. It chooses ahead of time which
// thread will make the next access to its subject, in proportion to the accesses
// that each has left, and holds back the others when they get to one. A thread
// also stands for those that it has yet to start.
type surw struct {
	*run
	places   places
	subject  place
	intended *thread // nil once the expected accesses are used up
}

func newSURW(r *run, profile *survey) *surw {
	// Half of the time a busy object is likelier than a quiet one.
	contended := profile.contended
	subject := contended[r.random.IntN(len(contended))]
	if r.random.IntN(2) == 0 {
		subject, _ = weighted(r, contended, func(p place) int { return profile.accesses[p] })
	}
	return &surw{run: r, subject: subject}
}

// weighted draws one of items, unless their weights are all 0.
func weighted[T any](r *run, items []T, weight func(T) int) (drawn T, ok bool) {
	total := 0
	for _, item := range items {
		total += weight(item)
	}
	if total > 0 {
		left := r.random.IntN(total)
		for _, item := range items {
			if left -= weight(item); left < 0 {
				return item, true
			}
		}
	}
	return drawn, false
}

func (s *surw) atSubject(t *thread) bool {
	return isAccess(t.op) && t.object != 0 && s.places.of(s.world, t) == s.subject
}

func (t *thread) weight() int { return t.own + t.unborn }

func (s *surw) started(t, parent *thread) {
	if t.role != nil {
		t.own = t.role.accesses[s.subject]
		t.unborn = t.role.total(s.subject) - t.own
	}
	if parent == nil {
		s.intended = t
	} else {
		share := t.weight()
		if s.intended == parent && share > 0 && s.random.IntN(parent.weight()) < share {
			s.intended = t
		}
		parent.unborn -= share
	}
	s.paused(t)
}

func (s *surw) stepping(t *thread) {
	if s.atSubject(t) {
		t.own = max(t.own-1, 0)
		s.intend()
	}
}

// paused gives a thread that is held back a priority below 0. It runs only if the
// intended thread cannot get to its access.
func (s *surw) paused(t *thread) {
	t.priority = s.random.Float64()
	if s.atSubject(t) {
		t.own = max(t.own, 1)
		if s.intended != nil && s.intended != t {
			t.priority--
		}
	}
}

func (s *surw) finished(t *thread) {
	if s.intended == t {
		s.intend()
	}
}

func (s *surw) yield(*thread) { s.intend() }

func (s *surw) intend() {
	s.intended, _ = weighted(s.run, s.threads, (*thread).weight)
	for _, t := range s.threads {
		if s.atSubject(t) {
			s.paused(t)
		}
	}
}
