package abstract

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"pepcheck/explore/sample"
	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
	"pepcheck/sched/vm/opaque"
)

// ErrNoProof says that this way of proving does not apply, or found a possible bug.
var ErrNoProof = errors.New("the program has no proof that keeps track of less")

// Options are the settings of a search.
type Options struct {
	// Search is run on each new program, as its own task. It should give up past mostStates. It must
	// put the Passes of its steps in its states, as a steps.Expander does, and should fill in Summary.
	Search  func(ctx context.Context, task *search.Task, mostStates int64) error
	Summary *search.Summary

	// Turn, if set, is the claim to a core that Search spends too.
	Turn *search.Turn

	// Proof receives what a proof did without. One with a Horizon covers only the stalls of the task's clock.
	Proof *Proof

	// Hope, if set, is told before each search how likely that is to beat one of the program as it is.
	Hope func(Hope)

	// Build, if set, is another build of the task's program, to search in its place. No World runs it
	// here, and its loops stay counted. Adjust, if set, is given each variant of it to add to.
	Build  *ir.Program
	Adjust func(*vm.Variant)

	Always    bool // search even if nothing is left out
	Counted   bool // leave all loops counted
	NoHorizon bool // cover all the stalls that the task does
	Untimed   bool // give up if a reading of the clock must be exact
}

// Hope is how a variant compares with its program.
type Hope uint8

// The hopes.
const (
	Looser   Hope = iota // it has runs that the program has not, and often far fewer states
	Faithful             // it has the same runs, or nearly, and fewer states
)

const (
	// An uncounted loop can make the states infinite, so it gets only so many.
	fewStates     = 1 << 19
	statesPerPass = 1 << 16 // of a pooled loop
)

// Search returns a search that proves, or else reports nothing.
func Search(options Options) search.Func {
	return func(ctx context.Context, task *search.Task) (err error) {
		if task.Outcomes || task.Monitor != nil || task.Program.Source.Log != nil || task.Config.FixedDraws {
			return ErrNoProof
		}
		defer bytecode.CatchLimit(&err) // of a World that cannot return it
		p := &prover{Options: options, guess: newGuess(task, !options.NoHorizon), ctx: ctx}
		p.Summary = cmp.Or(p.Summary, &search.Summary{})
		worthwhile := func() bool { return !p.Untimed || p.Time != opaque.Mixed }
		// The other build may not have the faults that a rehearsal finds.
		for (p.rehearse(ctx, p.Turn, worthwhile) || p.Build != nil) && worthwhile() && ctx.Err() == nil {
			if verdict := p.round(); verdict == proved {
				return nil
			} else if verdict != weakened {
				break
			}
		}
		return ErrNoProof
	}
}

// A prover searches the variants of one task.
type prover struct {
	Options
	*guess
	ctx context.Context

	hangs          bool // the last bug was a deadlock or livelock
	watchesCircles bool // views are left out, so it may matter whether runs go in circles
}

// A verdict is how an attempt ended.
type verdict uint8

const (
	proved verdict = iota
	weakened
	buggy
	unfinished
)

// round tries the guess with fewer and fewer loops left uncounted.
func (p *prover) round() verdict {
	var loops []bytecode.Loop
	var passes int64
	if !p.Counted && p.Build == nil {
		loops, passes = p.choose(p.ctx, p.Turn)
	}
	free := slices.DeleteFunc(slices.Clone(loops), func(l bytecode.Loop) bool { return l.Pooled })
	end := unfinished
	try := func(applies bool, variant vm.Variant, mostStates int64) {
		if applies && end > weakened && p.ctx.Err() == nil {
			end = p.attempt(variant, mostStates)
		}
	}
	try(len(loops) > len(free), vm.Variant{Loops: loops}, fewStates+statesPerPass*passes)
	try(len(free) > 0, vm.Variant{Loops: free}, fewStates)
	selects := p.wholeSelects()
	try(selects != nil && p.Build == nil, vm.Variant{Rewrites: selects}, math.MaxInt64)
	if end > weakened {
		end = unfinished
	}
	try(p.Always || p.pays(), vm.Variant{}, math.MaxInt64)
	if end == buggy && (p.Summary.Views && p.lowerAll(synchronises) || p.excuse(p.hangs)) {
		return weakened
	}
	return end
}

// attempt searches one variant.
func (p *prover) attempt(variant vm.Variant, mostStates int64) verdict {
	task, proof := p.task, Proof{Loops: variant.Loops, Selects: variant.Rewrites != nil}
	coverage := task.Program.Variant.Coverage
	if coverage != nil {
		variant.Coverage = &vm.Coverage{} // a failed attempt says nothing of what can run
	}
	if p.Adjust != nil {
		p.Adjust(&variant)
	}
	program, err := p.compile(cmp.Or(p.Build, task.Program.Source), variant)
	if err != nil || p.Untimed && program.ReadsClock {
		return unfinished
	}
	p.Turn.Spend(compileWork * len(program.Code))
	loose := task.Derive()
	loose.Program, loose.Config, loose.ShortStalls = program, p.config(), task.ShortStalls
	p.watchesCircles = p.watchesCircles || slices.ContainsFunc(p.paying(), synchronises)
	loose.Warnings = &search.Warnings{WantsCircles: task.Warnings != nil && task.Warnings.WantsCircles || proof.Selects || p.watchesCircles}
	loose.Warnings.WantsSums = slices.ContainsFunc(p.Sources(), func(s *opaque.Source) bool {
		return s.Level != opaque.Exact && (s.Kind == opaque.Sum || s.Level == opaque.Summed)
	})
	p.BoundsPasses = slices.ContainsFunc(variant.Loops, func(l bytecode.Loop) bool { return !l.Pooled }) &&
		slices.ContainsFunc(p.paying(), func(s *opaque.Source) bool { return p.Ledger(s).Room > 0 && !p.Ledger(s).Wide })
	if p.Hope != nil && p.pays() {
		p.Hope(Faithful)
	} else if p.Hope != nil {
		p.Hope(Looser)
	}
	ctx, stop := context.WithCancel(p.ctx)
	defer stop()
	p.Begin(stop)
	*p.Summary = search.Summary{Views: true} // unless the search says otherwise
	err = p.Search(ctx, loose, mostStates)

	found := p.Findings()
	if found.Outrun && variant.Loops != nil && p.Time == opaque.Punctual {
		return unfinished // more passes than the real ones may have taken the time
	} else if p.weaken() {
		return weakened
	}
	var doubtful []*opaque.Source
	if err == nil || found.Counted > p.MostCounted {
		doubtful = p.checkSums(p.Summary, &proof)
	}
	switch {
	case doubtful != nil && p.MostCounted == 0: // it is often one addition for each piece of work, and then costs no states
		p.MostCounted = 4*uint64(p.additions) + 64
		return weakened
	case doubtful != nil, found.Counted > p.MostCounted:
		if variant.Loops != nil { // which may be what has no bound
			return unfinished
		}
		p.MostCounted = 0
		if p.lowerAll(func(s *opaque.Source) bool { return slices.Contains(doubtful, s) }) {
			return weakened
		}
		return unfinished
	case errors.Is(err, search.ErrStopped):
		kind, _, _ := strings.Cut(loose.Keys()[0], " ")
		p.hangs = kind == string(sched.Deadlock) || kind == string(sched.Livelock)
		return buggy
	case err != nil, found.Refuted != nil, found.Starts && !found.Tallied, proof.Selects && loose.Warnings.MayCircle.Load():
		return unfinished
	case p.Summary.Views && slices.ContainsFunc(p.paying(), synchronises) && !p.watchesCircles: // one has come up since
		return weakened
	case p.Summary.Views && loose.Warnings.MayCircle.Load() && p.lowerAll(synchronises): // a stale read may be the only way out
		return weakened
	case !task.Program.Hazards.Covers(&program.Hazards) && !p.faithful(proof), task.Warnings != nil && !p.absorb(loose.Warnings):
		return unfinished
	}
	if task.Warnings != nil && task.Warnings.WantsCircles {
		task.Warnings.MayCircle.Store(loose.Warnings.MayCircle.Load())
	}
	for _, hazard := range program.Hazards.List() {
		task.Program.Hazards.Add(hazard)
	}
	if coverage != nil {
		coverage.Include(variant.Coverage)
	}
	task.Program.LeastStack.CompareAndSwap(0, program.SmallestStack())
	p.describe(&proof, found)
	if p.Proof != nil {
		*p.Proof = proof
	}
	return proved
}

// absorb takes in a variant's warnings, each of which a real run must show. The other searches may not have come to one yet.
func (p *prover) absorb(loose *search.Warnings) bool {
	const steps = 64
	found := p.task.Warnings
	if found.Absorb(loose) {
		return true
	}
	sampled := p.task.Derive()
	sampled.Warnings = found
	sampler, err := sample.New(p.ctx, sampled, sample.Options{})
	for taken := 0; err == nil && taken < rehearsalSteps; taken += steps {
		if err = sampler.Advance(steps); found.Absorb(loose) {
			return true
		}
		p.Turn.Spend(steps * stepWork)
	}
	return false
}

// faithful reports whether each run of the variant that has just been searched is a real one.
func (p *prover) faithful(proof Proof) bool {
	adds := func(s *opaque.Source) bool { return s.Kind == opaque.Lock || p.Summary.Views && synchronises(s) }
	return p.Build == nil && proof.Loops == nil && !proof.Selects && p.Time != opaque.Horizon && !slices.ContainsFunc(p.paying(), adds)
}
