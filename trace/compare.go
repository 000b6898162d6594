package trace

import (
	"context"
	"slices"
	"sort"

	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// This file looks for the runs that pass and are nearest to one that fails. Each differs
// from it by one change: a thread goes on where it was overtaken, or a step goes the
// usual way. After the change, the failing run's moves are followed as far as they can be,
// and then a fixed schedule. A shrunk run has few places to change, and all of them matter.
//
// Where a run has many, bisection finds the last moment at which the fixed schedule still
// saves it: the critical transition of Killian et al., "Life, death, and the critical
// transition" (2007).

// The budget of a comparison is in steps, like that of a shrink.
const (
	compareBudget = 150_000
	comparePasses = 20     // over a long run
	doubtBudget   = 10_000 // likewise, if the fixed schedule fails too
	doubtPasses   = 6
	mostCompared  = 1 << 15

	mostChanges = 12 // that are tried
	mostDelays  = 3  // of the others, that are tried first
	mostOthers  = 48 // likewise, if none of those passes
	mostTurns   = 3  // that are reported
	mostAhead   = 64 // steps that a thread is let go on for

	finishSteps  = 20_000 // that a passing run may have more than twice the failing one's
	endlessSteps = 2_000  // after which a program that is not meant to end has passed
	fairTurn     = 256    // steps before a thread gives way
	idlePolls    = 32     // looks that change nothing, before time passes
)

// A change makes a run differ from the failing one, before one of its steps.
type change struct {
	at    int
	ahead sched.ThreadID // the thread that goes on first, or NoThread for the step to go the usual way
	steps int            // how far that goes
	delay int            // for how many steps the failing run keeps that thread waiting, if it is preempted
	alone bool           // the failing run's later moves are not followed
}

// A turn is a change with which the run passes.
type turn struct {
	change
	passing []sched.Step
}

type comparer struct {
	player
	endless bool
	failing []sched.Step
	wishes  []move
	expires []bool   // by step: a timer ends its wait
	changes []change // the preemptions and odd steps
	others  []change // threads that could have gone first, though none was overtaken
}

// compare returns the changes that make a failing run pass, in the order of their
// steps, and every passing run that it came across.
func compare(ctx context.Context, program *vm.Program, options vm.Options, run sched.Run) (turns []turn, passing [][]sched.Step) {
	if len(run.Steps) > mostCompared || run.Kind == sched.NotLinearizable || run.Cycle > 0 && options.Config.Endless {
		return nil, nil
	}
	c := &comparer{endless: options.Config.Endless, failing: run.Steps[:len(run.Steps)-run.Cycle]}
	c.player = player{budget: compareBudget + comparePasses*len(run.Steps), actors: map[descent]actor{}, ids: map[actor]sched.ThreadID{}}
	options.Interrupt = func() error {
		if c.budget -= pollPrice; c.budget <= 0 || ctx.Err() != nil {
			return errSpent
		}
		return nil
	}
	world, err := vm.NewWorld(program, options)
	if err != nil {
		return nil, nil
	}
	c.world, c.start = world, world.Snapshot()
	if c.survey(); c.budget <= 0 {
		return nil, nil
	}
	try := func(changes []change) {
		for _, change := range changes {
			if ctx.Err() != nil || slices.ContainsFunc(turns, func(t turn) bool { return t.at == change.at }) {
				continue
			}
			if t, ok := c.least(change); ok {
				turns, passing = append(turns, t), append(passing, t.passing)
			}
		}
	}
	usual := c.passesFrom(0)
	if usual {
		passing = append(passing, slices.Clone(c.steps))
	} else {
		c.budget = min(c.budget, doubtBudget+doubtPasses*len(run.Steps)) // it may well be that every run fails
	}
	try(c.longestDelays())
	try(atEnds(c.changes, mostChanges))
	if usual && ctx.Err() == nil {
		if critical, ok := c.critical(); ok {
			try([]change{critical})
			critical.alone = true
			try([]change{critical})
		}
	}
	for _, other := range atEnds(c.others, mostOthers) {
		if turns == nil {
			try([]change{other})
		}
	}
	slices.SortFunc(turns, func(a, b turn) int { return a.at - b.at })
	return turns, passing
}

// longestDelays returns the preemptions that last longest, if there are too many changes to try all.
// A long run that has been shrunk only in part has many, and the one that matters can be anywhere.
func (c *comparer) longestDelays() []change {
	if len(c.changes) <= mostChanges {
		return nil
	}
	return slices.SortedStableFunc(slices.Values(c.changes), func(a, b change) int { return b.delay - a.delay })[:mostDelays]
}

// atEnds returns at most so many items of a list: the last ones, backwards, and then a few of the first.
func atEnds[T any](list []T, most int) []T {
	first := min(len(list), most/3)
	last := slices.Clone(list[max(first, len(list)-most+first):])
	slices.Reverse(last)
	return append(last, list[:first]...)
}

// survey follows the failing run, and notes what could be changed.
func (c *comparer) survey() {
	c.rewind()
	previous, latest := sched.NoThread, map[int]int{} // the latest step on each object
	for i, step := range c.failing {
		usual, readiness := c.usual(step.Thread)
		c.expires = append(c.expires, readiness == vm.Expiring)
		_, before := c.usual(previous)
		switch {
		case step.Thread == sched.NoThread:
		case step.Thread != previous && before >= vm.Polling:
			delay := slices.IndexFunc(c.failing[i:], func(later sched.Step) bool { return later.Thread == previous })
			if delay < 0 {
				delay = len(c.failing) - i
			}
			c.changes = append(c.changes, change{at: i, ahead: previous, delay: delay})
		case step.Choice != usual.Choice || readiness == vm.Blocked || readiness == vm.Expiring && step.Op != sched.Sleep:
			c.changes = append(c.changes, change{at: i, ahead: sched.NoThread})
		case step.Thread != previous || i > 0 && c.failing[i-1].Op == sched.Spawn:
			if other, ok := c.next(step.Thread+1, vm.Polling); ok && other.Thread != step.Thread {
				c.others = append(c.others, change{at: i, ahead: other.Thread})
			}
		}
		if step.Thread != sched.NoThread {
			_, object := c.world.Pending(step.Thread)
			if at, known := latest[object]; known && object != 0 && c.failing[at].Thread != step.Thread && (step.Op != sched.Load || c.failing[at].Op != sched.Load) {
				c.others = append(c.others, change{at: at, ahead: step.Thread})
			}
			latest[object] = i
		}
		if c.take(step); c.budget <= 0 {
			return
		}
		previous = step.Thread
	}
	c.wishes = slices.Clone(c.moves)
}

// usual is World.Usual for a thread that may have finished.
func (c *comparer) usual(t sched.ThreadID) (sched.Step, vm.Readiness) {
	if _, live := slices.BinarySearch(c.world.Threads(), t); !live || c.world.Ended() {
		return sched.Step{}, vm.Blocked
	}
	return c.world.Usual(t)
}

// next returns the usual step of the first thread, from one on, that is ready enough.
func (c *comparer) next(from sched.ThreadID, least vm.Readiness) (sched.Step, bool) {
	threads := c.world.Threads()
	at, _ := slices.BinarySearch(threads, from)
	for i := range threads {
		c.budget -= min(i, 1)
		if step, readiness := c.usual(threads[(at+i)%len(threads)]); readiness >= least {
			return step, true
		}
	}
	return sched.Step{}, false
}

func (c *comparer) going() bool { return c.budget > 0 && !c.world.Ended() }

// follow takes the first steps of the failing run.
func (c *comparer) follow(steps int) {
	c.rewind()
	for i := 0; i < steps && c.budget > 0; i++ {
		c.take(c.failing[i])
	}
}

// passesFrom reports whether the fixed schedule passes after some steps of the failing run.
func (c *comparer) passesFrom(steps int) bool {
	c.follow(steps)
	return c.finish()
}

// critical returns the change at a step before which the fixed schedule passes, and after which it does not.
func (c *comparer) critical() (change, bool) {
	at := sort.Search(len(c.failing), func(i int) bool { return !c.passesFrom(i + 1) })
	if at == len(c.failing) || !c.passesFrom(at) {
		return change{}, false
	}
	if instead := c.steps[at].Thread; instead != c.failing[at].Thread && instead != sched.NoThread && !c.expires[at] {
		return change{at: at, ahead: instead}, true
	}
	return change{at: at, ahead: sched.NoThread}, true
}

// least tries a change, with as few steps ahead as will do.
func (c *comparer) least(ch change) (turn, bool) {
	ch.steps = mostAhead
	if !c.passes(&ch) {
		return turn{}, false
	}
	best := turn{ch, slices.Clone(c.steps)}
	for low := 1; ch.ahead != sched.NoThread && !ch.alone && low < best.steps; {
		// Most often the next step or two decide.
		if ch.steps = min(2*low-1, (low+best.steps)/2); c.passes(&ch) {
			best = turn{ch, slices.Clone(c.steps)}
		} else {
			low = max(low, ch.steps) + 1
		}
	}
	return best, true
}

// passes reports whether the run passes with a change, whose steps it lowers to those that were possible.
func (c *comparer) passes(ch *change) bool {
	if ch.alone {
		return c.passesFrom(ch.at)
	}
	c.follow(ch.at)
	ahead, owed := c.wishes[ch.at].actor, 1 // that thread's moves which are not to be made again
	if c.budget <= 0 {
		return false
	} else if ch.ahead != sched.NoThread {
		if _, readiness := c.usual(ch.ahead); readiness < vm.Polling {
			return false
		}
		for ahead, owed = c.cast[ch.ahead], 0; owed < ch.steps && c.going(); owed++ {
			step, readiness := c.usual(ch.ahead)
			if readiness < vm.Polling {
				break
			}
			c.take(step)
		}
		ch.steps = owed
	} else if step, readiness := c.usual(c.failing[ch.at].Thread); readiness >= vm.Polling {
		c.take(step)
	}
	for i := ch.at; i < len(c.wishes) && c.going(); i++ {
		if c.wishes[i].actor == ahead && owed > 0 {
			owed--
		} else {
			c.grant(i)
		}
	}
	return c.finish()
}

// grant takes the step that is nearest to one of the failing run, if there is any. It lets
// no wait time out that did not.
func (c *comparer) grant(i int) {
	wish := c.wishes[i]
	t, started := c.ids[wish.actor]
	if !started {
		return
	}
	step, readiness := c.usual(t)
	exact := sched.Step{Thread: t, Op: wish.op, Choice: wish.choice}
	if wish.op == sched.NotifyOne && wish.choice > 0 {
		exact.Choice = int32(c.ids[actor(wish.choice-1)]) + 1
	}
	switch {
	case readiness == vm.Expiring && !c.expires[i]:
	case (wish.choice != 0 || t == sched.NoThread) && c.world.Allows(exact):
		c.take(exact)
	case readiness >= vm.Expiring:
		c.take(step)
	}
}

// finish runs each thread in turn until it blocks, lets time pass only when nothing else
// happens, and reports whether the program then ends well.
func (c *comparer) finish() bool {
	limit := 2*len(c.failing) + finishSteps
	if c.endless {
		limit = len(c.failing) + endlessSteps
	}
	current, timer, turn, polls := sched.Main, sched.Main, 0, 0
	if last := len(c.steps) - 1; last >= 0 {
		current = max(c.steps[last].Thread, sched.Main)
	}
	for c.going() && len(c.steps) < limit {
		if turn++; turn > fairTurn || polls > 0 && polls%(idlePolls/4) == 0 {
			current, turn = current+1, 0
		}
		step, ok := c.next(current, vm.Polling)
		if _, readiness := c.usual(step.Thread); ok && readiness == vm.Working {
			polls = 0
		} else if polls++; !ok || polls > idlePolls {
			if late, some := c.expire(timer); some {
				step, ok, timer, polls = late, true, late.Thread+1, 0
			}
		}
		if !ok {
			return false
		} else if step.Thread != current {
			current, turn = max(step.Thread, sched.Main), 0
		}
		c.take(step)
	}
	if c.budget <= 0 {
		return false
	}
	if !c.world.Ended() {
		return c.endless && deadlock(c.world) == nil
	}
	return c.steps[len(c.steps)-1].Op == sched.Exit
}

// expire returns a step in which time passes: that of the first thread, from one on, that waits for it.
func (c *comparer) expire(from sched.ThreadID) (sched.Step, bool) {
	threads := c.world.Threads()
	at, _ := slices.BinarySearch(threads, from)
	for i := range threads {
		if step, readiness := c.usual(threads[(at+i)%len(threads)]); readiness == vm.Expiring {
			return step, true
		}
	}
	if c.scratch = c.world.Moves(c.scratch[:0], sched.NoThread); len(c.scratch) > 0 {
		return c.scratch[0], true
	}
	return sched.Step{}, false
}
