package trace

import (
	"slices"

	"pepcheck/internal/source"
	"pepcheck/linearize/monitor"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// An actor is a thread by its descent: the nth child of an actor. Unlike a
// ThreadID, it stays the same when the steps of a run change places.
type actor int32

const (
	mainActor  actor = 0
	clockActor actor = -1
)

type descent struct {
	parent actor
	nth    int
}

// A move is a step as a wish. The choice of a NotifyOne is 1 + an actor.
type move struct {
	actor  actor
	op     sched.Op
	choice int32
	fault  bool // it chooses one
}

// odd reports whether m is a stale access, a spurious wakeup or the timeout of a wait, or
// takes another answer than the usual where the library leaves one open.
func (m move) odd() bool {
	return m.choice != 0 && (m.op <= sched.CompareExchange || m.op == sched.Wake || m.op == sched.Rouse || m.op == sched.Choose)
}

// A cost orders runs: the lower one is easier to understand.
type cost struct{ faults, oddities, stalled, switches, steps int }

func (c cost) below(d cost) bool {
	return slices.Compare([]int{c.faults, c.oddities, c.stalled, c.switches, c.steps}, []int{d.faults, d.oddities, d.stalled, d.switches, d.steps}) < 0
}

// An attempt is a run in the making.
type attempt struct {
	steps []sched.Step
	moves []move
	cost  cost
}

// A player runs plans: lists of moves that it follows as far as it can. It skips
// a move that is not possible, and stops as soon as the goal is reached.
type player struct {
	world   *vm.World
	start   *vm.Snapshot
	goal    goal
	monitor *monitor.Monitor
	budget  int // in steps
	actors  map[descent]actor

	// Of the attempt under way:
	attempt
	cast     []actor // by ThreadID
	children []int   // by ThreadID
	ids      map[actor]sched.ThreadID
	reached  bool
	scratch  []sched.Step
}

// A goal is the bug that a shrunk run must still have.
type goal struct {
	kind   sched.Kind
	places []source.Span
	loop   *loop // if the run ends in a cycle
}

// The prices of work other than a step, in steps.
const (
	restorePrice     = 4
	fingerprintPrice = 4
	pollPrice        = 500 // for the thousands of loop passes between calls of Options.Interrupt
)

func (p *player) rewind() {
	p.world.Restore(p.start)
	p.budget -= restorePrice
	p.attempt = attempt{steps: p.steps[:0], moves: p.moves[:0]}
	p.cast, p.children = append(p.cast[:0], mainActor), append(p.children[:0], 0)
	clear(p.ids)
	p.ids[mainActor], p.ids[clockActor] = sched.Main, sched.NoThread
	p.reached = false
}

// take takes and records a step that is enabled. A limit uses up the budget.
func (p *player) take(step sched.Step) {
	m := move{clockActor, step.Op, step.Choice, step.Choice != 0 && p.world.AtFault(step.Thread)}
	if step.Thread != sched.NoThread {
		m.actor = p.cast[step.Thread]
	}
	if step.Op == sched.NotifyOne && step.Choice > 0 {
		m.choice = int32(p.cast[step.Choice-1]) + 1
	}
	if p.budget--; p.world.Step(step) != nil {
		p.budget = 0
		return
	}
	if m.fault {
		p.cost.faults++
	}
	if m.odd() || step.Op == sched.Action && p.world.TimedOut() {
		p.cost.oddities++
	}
	if step.IsStall() {
		p.cost.stalled += int(step.Choice)
	}
	if last := len(p.moves) - 1; last >= 0 && p.moves[last].actor != m.actor {
		p.cost.switches++
	}
	p.steps, p.moves = append(p.steps, step), append(p.moves, m)
	p.cost.steps++
	if step.Op == sched.Spawn {
		p.adopt(step.Thread)
	}
}

func (p *player) adopt(parent sched.ThreadID) {
	d := descent{p.cast[parent], p.children[parent]}
	p.children[parent]++
	if _, known := p.actors[d]; !known {
		p.actors[d] = actor(len(p.actors) + 1)
	}
	p.ids[p.actors[d]] = sched.ThreadID(len(p.cast))
	p.cast, p.children = append(p.cast, p.actors[d]), append(p.children, 0)
}

// try takes the step that is nearest to m, and reports whether there was one. It
// takes none that ends the run, except at the goal.
func (p *player) try(m move) bool {
	t, started := p.ids[m.actor]
	if !started || p.reached || p.budget <= 0 {
		return false
	}
	wish := sched.Step{Thread: t, Op: m.op, Choice: m.choice}
	if m.op == sched.NotifyOne && m.choice > 0 {
		wish.Choice = int32(p.ids[actor(m.choice-1)]) + 1
	}
	if !p.world.Allows(wish) {
		p.budget--
		if p.scratch = p.world.Moves(p.scratch[:0], t); len(p.scratch) == 0 {
			return false
		}
		wish = p.scratch[0]
		if wish.Op == m.op && m.op <= sched.CompareExchange && m.choice > 0 {
			wish = p.scratch[len(p.scratch)-1]
		}
		if vm.IsSpurious(wish) || wish.IsStall() {
			return false
		}
	}
	if wish.Op == sched.Exit || wish.Op == sched.Fail || wish.Op == sched.Spin {
		return false
	}
	p.take(wish)
	p.check(t)
	if wish.Op == sched.Spawn {
		p.check(sched.ThreadID(len(p.cast) - 1))
	}
	return true
}

// check notes whether the goal is reached, now that t has moved.
func (p *player) check(t sched.ThreadID) {
	w := p.world
	switch {
	case p.reached || p.budget <= 0:
	case p.goal.loop != nil:
		p.budget -= fingerprintPrice
		_, p.reached = p.goal.loop.entries[w.Fingerprint()]
	case p.goal.kind == sched.NotLinearizable:
		p.budget -= len(w.Log()) / 8
		p.reached = illegal(p.monitor, w)
	case p.goal.kind == sched.Deadlock:
		if !w.Ready(t) {
			p.budget -= len(w.Threads())
			found := deadlock(w)
			p.reached = found != nil && slices.Equal(found.places(w), p.goal.places)
		}
	default:
		if fail := (sched.Step{Thread: t, Op: sched.Fail}); pending(w, t) == sched.Fail {
			failure := w.Failure(t)
			if failure.Kind == p.goal.kind && failure.Span == p.goal.places[0] {
				p.take(fail)
				p.reached = true
			}
		}
	}
}

// play follows a plan, and then lets each thread run until it blocks. It reports
// whether that reached the goal in at most limit steps and for less than best.
func (p *player) play(plan []move, limit int, best cost) bool {
	p.rewind()
	p.check(sched.Main)
	hopeful := func() bool { return !p.reached && p.budget > 0 && p.cost.steps < limit && p.cost.below(best) }
	for _, m := range plan {
		if !hopeful() {
			break
		}
		p.try(m)
	}
	// The thread that moved last goes on, then the others from the youngest: main
	// is usually waiting for them.
	current := mainActor
	if len(p.moves) > 0 {
		current = p.moves[len(p.moves)-1].actor
	}
	for moved := true; moved && hopeful(); {
		moved = p.try(move{actor: current, op: sched.Tick})
		for t := len(p.cast) - 1; t >= -1 && !moved; t-- {
			if current = clockActor; t >= 0 {
				current = p.cast[t]
			}
			moved = p.try(move{actor: current, op: sched.Tick})
		}
	}
	return p.reached && p.budget > 0 && p.cost.below(best)
}
