package abstract

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/opaque"
)

// A guess is how much each source keeps, and what is known of the time. It only gets weaker.
type guess struct {
	*opaque.Table
	task *search.Task

	mayHorizon, mayPunctual bool // the kinds of time that have yet to be tried
	extensions              int  // of the horizon
	additions               int  // the most to sums in a rehearsed run
	stale                   bool // it has changed in a way that a compiled variant does not follow
}

func newGuess(task *search.Task, horizon bool) *guess {
	clock := task.Config.Clock
	g := &guess{Table: opaque.NewTable(), task: task, mayPunctual: clock == sched.IdleClock}
	// An endless program has no livelocks, which is how a variant shows that threads spin until a long timer fires.
	g.mayHorizon = horizon && clock != sched.AnyClock && clock != sched.IdleClock && !task.Config.Endless
	if g.mayHorizon && task.Program.Uses(ir.TimerNew) {
		g.takeHorizon()
	}
	return g
}

func (g *guess) setClock(clock opaque.Clock) { g.Clock, g.stale = clock, true }

func (g *guess) takeHorizon() {
	stall := uint64(g.task.Config.Clock.Stall().Milliseconds())
	g.setClock(opaque.Clock{Time: opaque.Horizon, Horizon: stall, Stall: stall})
	g.mayHorizon = false
}

// config returns the settings under which the variant runs.
func (g *guess) config() sched.Config {
	config := g.task.Config
	if g.Time == opaque.Horizon {
		config.Clock, config.LongStalls = sched.AnyClock, false
	}
	return config
}

func (g *guess) newWorld(ctx context.Context, program *vm.Program) (*vm.World, error) {
	options := g.task.Options(ctx)
	options.Config, options.Overdue = g.config(), nil
	return vm.NewWorld(program, options)
}

// weaken makes the guess fit what an attempt has shown, and reports whether it had to change.
func (g *guess) weaken() bool {
	found := g.Findings()
	if slices.ContainsFunc(found.Refuted, func(s *opaque.Source) bool { return s.Level == opaque.Exact }) {
		return false
	}
	// Of the operands of one refutation, the others may have been at fault.
	readings := slices.DeleteFunc(slices.Clone(found.Refuted), func(s *opaque.Source) bool { return s.Kind != opaque.Reading })
	switch {
	case len(readings) < len(found.Refuted):
		for _, s := range found.Refuted {
			if s.Kind != opaque.Reading {
				g.lower(s)
			}
		}
	case len(readings) > 0:
		g.lowerReadings(readings)
	case found.Outrun && g.Time == opaque.Horizon:
		g.extend(found.Needed, found.ShortestLong)
	case found.Outrun:
		g.mix(nil)
	default:
		return false
	}
	return true
}

// lower takes a source to its next level.
func (g *guess) lower(s *opaque.Source) {
	locks := slices.ContainsFunc(g.Sources(), func(s *opaque.Source) bool { return s.Kind == opaque.Lock && s.Level == opaque.Vague })
	wide := s.Number.IsInteger() && s.Number.Bits() >= 32
	switch {
	case s.Kind == opaque.Atomic && s.Level == opaque.Vague && wide, s.Kind == opaque.Sum && s.Level == opaque.Vague && isElements(s):
		s.Level = opaque.Summed
	case s.Kind == opaque.Atomic && s.Level == opaque.Summed, s.Kind == opaque.Spawn && s.Level == opaque.Vague:
		s.Level = opaque.Named
	default:
		s.Level = opaque.Exact
	}
	g.stale = g.stale || s.Kind == opaque.Sum && (locks || isElements(s)) || s.Kind == opaque.Lock
}

func (g *guess) lowerReadings(refuted []*opaque.Source) {
	vague := slices.ContainsFunc(refuted, func(s *opaque.Source) bool { return s.Level == opaque.Vague })
	switch {
	case g.Time == opaque.Horizon:
		g.setClock(opaque.Clock{})
	case g.Time == opaque.Endless && g.mayHorizon:
		g.takeHorizon()
	case g.mayPunctual && vague:
		if g.Time != opaque.Punctual {
			g.setClock(opaque.Clock{Time: opaque.Punctual})
		}
		for _, s := range refuted {
			s.Level = opaque.Timed
		}
	default:
		g.mix(refuted)
	}
}

// mix makes some readings exact, and all that were timed.
func (g *guess) mix(exact []*opaque.Source) {
	if g.mayPunctual = false; g.Time != opaque.Mixed {
		g.setClock(opaque.Clock{Time: opaque.Mixed})
	}
	for _, s := range g.Sources() {
		if s.Level == opaque.Timed || slices.Contains(exact, s) {
			s.Level = opaque.Exact
		}
	}
}

// A horizon is given up after so many extensions, or this far off.
const (
	mostExtensions = 4
	farthest       = uint64(10 * time.Minute / time.Millisecond)
)

// extend moves the horizon beyond some milliseconds, but if it can not as far as a timer that is longer.
func (g *guess) extend(needed, timer uint64) {
	if g.extensions++; g.extensions > mostExtensions || needed > farthest {
		g.setClock(opaque.Clock{})
	} else if g.Horizon = 2 * needed; needed < timer && timer <= g.Horizon {
		g.Horizon = timer - 1
	}
}

// excuse weakens the guess after a bug that may be its own fault, and reports whether it could be.
func (g *guess) excuse(hangs bool) bool {
	switch timer := g.Findings().ShortestLong; {
	case g.Time != opaque.Horizon:
		return false
	case hangs && timer > 0:
		g.extend(min(timer, farthest)+2*g.Stall, 0)
	default:
		g.setClock(opaque.Clock{})
	}
	return true
}

// lowerAll makes exact the sources of which something holds, and reports whether any was not.
func (g *guess) lowerAll(applies func(*opaque.Source) bool) (changed bool) {
	for _, s := range g.Sources() {
		if s.Level != opaque.Exact && applies(s) {
			s.Level, g.stale, changed = opaque.Exact, true, true
		}
	}
	return changed
}

// synchronises reports whether a source leaves out operations that would pass views on.
func synchronises(s *opaque.Source) bool {
	return (s.Kind == opaque.Atomic || s.Kind == opaque.Logged || s.Kind == opaque.Lock) && s.Pays.Load()
}

// paying returns the sources that have been seen to save states.
func (g *guess) paying() []*opaque.Source {
	return slices.DeleteFunc(slices.Clone(g.Sources()), func(s *opaque.Source) bool {
		return s.Level == opaque.Exact || s.Kind == opaque.Spawn || !s.Pays.Load()
	})
}

func (g *guess) pays() bool { return g.Time == opaque.Horizon || len(g.paying()) > 0 }

// compile returns the variant of a program for the guess.
func (g *guess) compile(program *ir.Program, variant vm.Variant) (*vm.Program, error) {
	for others := variant.Rewrites; ; {
		variant.Opaque, variant.Rewrites = g.Table, newPlan(program, g.Table).rewrites
		maps.Copy(variant.Rewrites, others)
		compiled, err := bytecode.Compile(program, variant)
		if err != nil {
			return nil, err
		} else if compiled.Disk = g.task.Program.Disk; !compiled.ReadsClock || g.Time == opaque.Mixed { // a proof assumes what any of its runs has read
			return compiled, nil
		}
		g.mix(nil) // it reads the clock in a way that the plan does not know
	}
}

// The size of a rehearsal.
const (
	rehearsals     = 3
	rehearsalSteps = 1 << 18 // in all
	shortRehearsal = 1 << 13 // after more steps than this, no other run is begun
)

// rehearse weakens the guess until a few random runs fit it. That spares the search most of its
// restarts, and shows which sources pay. It is false if a run has a bug, or ends the guess.
func (g *guess) rehearse(ctx context.Context, turn *search.Turn, worthwhile func() bool) bool {
	var program *vm.Program
	g.Rehearses = true
	defer func() { g.Rehearses = false }()
	for ctx.Err() == nil && worthwhile() {
		if program == nil || g.stale {
			var err error
			if program, err = g.compile(g.task.Program.Source, vm.Variant{}); err != nil {
				return false
			}
			g.stale = false
			turn.Spend(compileWork * len(program.Code))
		}
		r := rehearsal{guess: g, ctx: ctx, turn: turn, random: rand.New(rand.NewPCG(g.task.Seed, 0)), races: g.loggedLoads()}
		end := ended
		for i := 0; i < rehearsals && end == ended && r.steps < shortRehearsal; i++ {
			g.Begin(func() {})
			end = r.run(program, 1<<(12>>(2*i)))
		}
		// Serials would tell twins apart, which costs more than names save. Threads may seem twins only until a source is refuted.
		twins := false
		for _, s := range g.Sources() {
			twins = s.Kind == opaque.Spawn && s.Pays.Swap(false) || twins
		}
		switch {
		case g.weaken(), twins && g.lowerAll(func(s *opaque.Source) bool { return s.Level == opaque.Named }):
			if r.steps >= shortRehearsal && g.dropIdle() {
				return true
			}
		case end == ended:
			g.lowerAll(func(s *opaque.Source) bool { return s.Kind == opaque.Logged && s.Pays.Load() && !r.races[s] }) // those cost nothing
			return true
		case end == limited || !g.excuse(end == hung):
			return false
		}
	}
	return false
}

// dropIdle makes exact the sources that a long run has refuted and that saved nothing in it, as each
// level would take another such run. It reports whether nothing is left for one to refute.
func (g *guess) dropIdle() bool {
	refuted := g.Findings().Refuted
	g.lowerAll(func(s *opaque.Source) bool {
		return s.Kind == opaque.Atomic && !s.Pays.Load() && slices.Contains(refuted, s)
	})
	return g.Time == opaque.Endless && !slices.ContainsFunc(g.Sources(), func(s *opaque.Source) bool { return s.Level != opaque.Exact && s.Kind != opaque.Spawn })
}

// compileWork is about the nanoseconds that it takes to make one instruction.
const compileWork = 600

// A rehearsal is some random runs.
type rehearsal struct {
	*guess
	ctx          context.Context
	turn         *search.Turn
	random       *rand.Rand
	steps, ticks int
	moves        []sched.Step
	races        map[*opaque.Source]bool // whether each logged load has been made beside another thread
}

// An end is how a run ended.
type end uint8

const (
	ended end = iota // well, or not within its steps
	failed
	hung
	limited
)

// run lets each thread that it picks go on for up to so many steps.
func (r *rehearsal) run(program *vm.Program, burst int) end {
	const scanEvery = 16
	w, err := r.newWorld(r.ctx, program)
	if err != nil {
		return limited
	}
	most, waits, thread, left := rehearsalSteps, uint64(0), sched.NoThread, 0
	if r.task.Config.Endless {
		most = shortRehearsal
	}
	for start := r.steps; r.steps < most && waits <= farthest; r.steps, left = r.steps+1, left-1 {
		if left <= 0 || !r.offers(w, thread) {
			if thread, left = r.pick(w), 1+r.random.IntN(burst); len(r.moves) == 0 {
				return hung
			}
		}
		step := r.moves[0]
		if step.Op == sched.Choose || step.Op == sched.NotifyOne {
			step = r.moves[r.random.IntN(len(r.moves))]
		}
		computed := w.Computed()
		if step.Op == sched.Tick { // which goes through the whole heap
			r.turn.Spend(tickWork)
			if r.ticks++; r.ticks > mostTicks {
				break
			}
		}
		if step.Op == sched.Fail {
			return failed
		} else if step.Op == sched.Exit {
			break
		} else if w.Step(step) != nil {
			return limited
		}
		if len(w.Threads()) > 1 {
			r.noteRaces()
		}
		for _, pass := range w.TakePasses() {
			waits += pass.Count
		}
		if taken := r.steps - start; taken%scanEvery == 0 && taken < scanEvery*scanEvery || taken&(taken-1) == 0 {
			w.EachKeptOpaque(func(kept uint64) {
				if s := r.SourceOf(kept); s.Kind == opaque.Text || s.Kind == opaque.Counter {
					s.Pays.Store(true)
				}
			})
		}
		r.turn.Spend(stepWork + passWork*(w.Computed()-computed))
	}
	r.additions = max(r.additions, w.Additions())
	if r.Time == opaque.Horizon && !r.Lasts(waits) || r.Findings().Outrun {
		return limited
	}
	return ended
}

const (
	passWork  = 30
	tickWork  = 20_000
	mostTicks = 1 << 10
)

// offers reports whether a thread can get anywhere, and leaves its steps in moves.
func (r *rehearsal) offers(w *vm.World, thread sched.ThreadID) bool {
	r.moves = r.moves[:0]
	if thread != sched.NoThread {
		r.moves = slices.DeleteFunc(w.Moves(r.moves, thread), func(s sched.Step) bool { return vm.IsSpurious(s) || s.Op == sched.Spin })
	}
	return len(r.moves) > 0
}

// pick returns a thread that offers steps. If none does, moves has those by which time passes.
func (r *rehearsal) pick(w *vm.World) sched.ThreadID {
	threads := w.Threads()
	first := r.random.IntN(len(threads))
	for i := range threads {
		if thread := threads[(first+i)%len(threads)]; r.offers(w, thread) {
			return thread
		}
	}
	r.moves = w.Moves(r.moves, sched.NoThread)
	return sched.NoThread
}
