package abstract

import (
	"context"
	"slices"

	"pepcheck/explore/internal/parts"
	"pepcheck/explore/search"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
)

// Any choice of loops is sound, but the wrong one adds states or false alarms. A probe
// chooses by following one run with every loop pooled.
type probe struct {
	world *vm.World
	tally parts.Tally
	loops []watched
	moves []sched.Step
}

// watched is what the probe has seen of a loop.
type watched struct {
	inside, mostInside int
	passes, longest    uint64 // that all entries were to make, and one
	trials, passed     int    // those that got round
	steady             bool   // a pass meets other threads, and leaves its own thread's numbers as they were
	quiet              bool   // and all else too
}

const (
	probeSteps = 1 << 20
	turnSteps  = 500 // about how many a thread takes in a row, and the most in a trial pass
	stepWork   = 200
	mostTrials = 4

	// With fewer passes than this, a pool has about as many states as the counters.
	fewestPasses = 4
)

// choose returns the loops that are worth leaving uncounted, and how many passes the
// pooled ones make.
func (g *guess) choose(ctx context.Context, turn *search.Turn) (chosen []bytecode.Loop, passes int64) {
	source := g.task.Program.Source
	loops := countable(source, newPlan(source, g.Table).ignores)
	if len(loops) == 0 {
		return nil, 0
	}
	program, err := g.compile(source, vm.Variant{Loops: loops})
	if err != nil {
		return nil, 0
	}
	turn.Spend(compileWork * len(program.Code))
	p, survives := &probe{loops: make([]watched, len(loops))}, true
	// The first threads to run may keep the others from making any pass.
	untried := func(seen watched) bool {
		return seen.mostInside > 1 && seen.longest >= fewestPasses && seen.passed == 0
	}
	for _, backwards := range []bool{false, true} {
		if !backwards || slices.ContainsFunc(p.loops, untried) {
			g.Begin(func() {})
			p.tally = parts.NewTally(loops)
			clear(p.loops)
			if p.world, err = g.newWorld(ctx, program); err != nil {
				return nil, 0
			}
			survives = p.run(ctx, turn, backwards)
		}
	}
	for i, loop := range loops {
		seen := p.loops[i]
		if loop.Pooled = !seen.quiet; seen.quiet {
			chosen = append(chosen, loop)
		} else if survives && !loop.Breaks && seen.steady && seen.mostInside > 1 && seen.longest >= fewestPasses {
			chosen, passes = append(chosen, loop), passes+int64(seen.passes)
		}
	}
	return chosen, passes
}

// run lets the threads take turns of different lengths, so that they share out the
// passes unevenly. It reports false if the program then goes wrong.
func (p *probe) run(ctx context.Context, turn *search.Turn, backwards bool) (survives bool) {
	p.count()
	for steps, idle, round := 0, 0, 0; steps < probeSteps && ctx.Err() == nil; round++ {
		threads := p.world.Threads()
		thread, before := threads[round%len(threads)], steps
		if backwards {
			thread = threads[len(threads)-1-round%len(threads)]
		}
		if idle > len(threads) {
			thread = sched.NoThread
		}
		for ; steps < before+turnSteps+int(thread)%3*turnSteps/2; steps++ {
			next, ok := p.next(thread)
			if !ok {
				break
			} else if next.Op == sched.Exit || next.Op == sched.Fail {
				return next.Op == sched.Exit
			}
			if p.world.Step(p.steer(next)) != nil {
				return false
			}
			p.count()
		}
		if turn.Spend(stepWork * (1 + steps - before)); steps > before {
			idle = 0
		} else if idle++; thread == sched.NoThread {
			return false
		}
	}
	return true
}

// next returns a thread's first step, unless it is blocked.
func (p *probe) next(thread sched.ThreadID) (sched.Step, bool) {
	if p.moves = p.world.Moves(p.moves[:0], thread); len(p.moves) == 0 || vm.IsSpurious(p.moves[0]) {
		return sched.Step{}, false
	}
	return p.moves[0], true
}

// steer makes the choice at the head of a loop, and tries out the first few passes.
func (p *probe) steer(step sched.Step) sched.Step {
	if step.Op != sched.Choose {
		return step
	}
	pass, numbers, ok := p.world.Staying(step.Thread)
	if !ok {
		return step
	}
	seen := &p.loops[pass.Loop]
	if seen.trials < mostTrials && !seen.quiet && pass.Count > 1 {
		seen.trials++
		p.try(step.Thread, pass.Loop, numbers)
	}
	if seen.quiet || !p.tally.Allows(pass) {
		step.Choice = int32(bytecode.Leave)
	}
	return step
}

// try runs one pass of a loop without interruption, and then puts the world back.
func (p *probe) try(thread sched.ThreadID, loop int, numbers []uint64) {
	defer p.world.Restore(p.world.Snapshot())
	defer p.world.TakePasses()
	before, tally := p.world.Fingerprint(), slices.Clone(p.tally)
	waits := false // it brings the horizon nearer
	for steps := range turnSteps {
		next, ok := p.next(thread)
		if !ok || next.Op == sched.Finish || next.Op == sched.Exit || next.Op == sched.Fail {
			return
		}
		if pass, after, ok := p.world.Staying(thread); ok && steps > 0 && pass.Loop == loop {
			seen := &p.loops[loop]
			if seen.passed++; steps > 1 && slices.Equal(numbers, after) {
				seen.steady, seen.quiet = true, !waits && p.world.Fingerprint() == before
			}
			return
		} else if ok && steps > 0 && !tally.Allows(pass) { // an inner loop is done
			next.Choice = int32(bytecode.Leave)
		}
		if p.world.Step(next) != nil {
			return
		}
		for _, pass := range p.world.TakePasses() {
			if waits = waits || pass.Kind == bytecode.Wait; pass.Kind < bytecode.Wait {
				tally.Add(pass)
			}
		}
	}
}

// count takes in the passes of the last step.
func (p *probe) count() {
	for _, pass := range p.world.TakePasses() {
		if pass.Kind >= bytecode.Wait {
			continue
		}
		p.tally.Add(pass)
		switch seen := &p.loops[pass.Loop]; pass.Kind {
		case bytecode.Enter:
			seen.inside++
			seen.mostInside, seen.longest, seen.passes = max(seen.mostInside, seen.inside), max(seen.longest, pass.Count), seen.passes+pass.Count
		case bytecode.Leave:
			seen.inside--
		}
	}
}
