package explore

import (
	"context"
	"errors"
	"sync/atomic"

	"pepcheck/explore/bounded"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
)

// TestWork is the counted budget of a test; see Options.Work. The steps of a service cost
// about twice what is counted for them, so it takes about 3 s.
const TestWork = 1_600_000_000

// There is no answer without a proof or a bound of 1, so those may take some times the counted budget.
const (
	lastingOverdraft = 4  // for that bound, before deviations are made brief
	briefOverdraft   = 16 // for all the searches together, after that
	proofOverdraft   = 6  // of which the others have a part in so much
)

var (
	errWork     = errors.New("the budget of counted work ran out")
	errLongRuns = errors.New("the runs are too long for deviations that last")
	errNarrow   = errors.New("the narrower search has nothing to say of the whole")
)

// A ledger is what the searches of one race know of the work done and of each other's
// progress. From that it gives each its weight, where a worker of the state search has 1.
type ledger struct {
	task    *search.Task
	options Options
	budget  int64 // 0 if work is not counted
	exhaust context.CancelCauseFunc

	spent    atomic.Int64
	samples  atomic.Int64
	progress atomic.Pointer[bounded.Progress]
	stopped  atomic.Pointer[error]       // see reach
	narrow   atomic.Pointer[search.Task] // once that has a bug
}

func newLedger(task *search.Task, options Options) *ledger {
	l := &ledger{task: task, options: options}
	if options.Strategy == Auto && options.Bound == nil {
		l.budget = options.Work
	}
	l.progress.Store(&bounded.Progress{})
	return l
}

func (l *ledger) counted() bool { return l.budget > 0 }

func (l *ledger) charge(work int) {
	if spent := l.spent.Add(int64(work)); l.counted() && spent > l.budget && (!l.answerIsFar() || spent > proofOverdraft*l.budget) {
		l.exhaust(errWork)
	}
}

// answerIsFar reports whether a proof may well come before a bound of 1.
func (l *ledger) answerIsFar() bool {
	p := l.progress.Load()
	return p.Bound() < 1 && p.Schedule.Brief || l.stopped.Load() != nil
}

func (l *ledger) reached() reach {
	r := reach{deals: l.progress.Load().Deals, brief: l.progress.Load().Schedule.Brief, samples: l.samples.Load()}
	if stopped := l.stopped.Load(); stopped != nil {
		r.stopped = *stopped
	}
	return r
}

// goodTry is the work in which most proofs that are found at all are found.
const goodTry = 500_000_000

// proofIsFar reports whether the searches that prove have had a good try, and are too slow to cover much.
func (l *ledger) proofIsFar() bool {
	const slowState, slowRun = 5000, 40_000
	spent := l.spent.Load()
	return spent > goodTry && spent > slowState*l.task.States.Load()+slowRun*l.task.Executions.Load()
}

// leastShare is that of a search for bugs while only a proof will do, and one is likely soon.
const leastShare = 0.005

func (l *ledger) proofIsLikely() bool {
	return !l.options.Settle && l.spent.Load() < 2*goodTry && !l.proofIsFar()
}

// samplingShare is small while a proof is likely, unless the samples are part of the answer.
func (l *ledger) samplingShare(done int64) float64 {
	const patience, leastForAnswer = 100_000_000, 500_000_000
	switch {
	case l.options.Settle && l.spent.Load() > patience && done < leastForAnswer: // they find what needs many deviations
		return 6
	case l.proofIsFar():
		return 1
	case l.options.Settle:
		return 0.5
	case done < patience:
		return samplingPart
	}
	return 4 * samplingPart
}

// tailsShare fades, as most of what that search finds it finds early.
func (l *ledger) tailsShare(done int64) float64 {
	const early = 1_000_000_000
	switch {
	case done > early:
	case l.task.TracksStaleReads.Load() && !l.options.Settle: // its space is then by far the smaller
		return 1
	case !l.proofIsLikely():
		return 0.3
	}
	return leastShare
}

// boundedShare is large where an answer needs the next bound, or there is enough left to finish it.
func (l *ledger) boundedShare(int64) float64 {
	p, left := l.progress.Load(), int64(l.options.timeLeft())
	if l.counted() {
		left = l.budget - l.spent.Load()
	}
	switch {
	case l.options.Settle && p.Bound() < 1 && (l.spent.Load() < 2*goodTry || l.answerIsFar()):
		return 2
	case l.options.Settle && p.Bound() < 1:
		return 16
	case l.options.Settle && (p.Remaining < left/2 || p.Work < left/4): // the first guesses are too high
		return 3
	case !l.options.Settle && l.proofIsFar() && p.Remaining < left/8:
		return 1
	case l.proofIsLikely():
		return leastShare
	case p.Bound() < 1:
		return 0.1
	}
	return 0.05
}

// hopeless is the most by which a guess at the remaining work is ever too high. The first
// branches are the longest, and meet no others.
const hopeless = 20

// outlasts reports whether a bound of 1 will take too long unless deviations are made brief.
func (l *ledger) outlasts(p bounded.Progress) bool {
	most := int64(l.options.Time) / 4
	if l.counted() {
		most = lastingOverdraft * l.budget
	}
	return most > 0 && (p.Work > most/4 && p.Work+p.Remaining > most || p.Remaining/hopeless > most)
}

// rising returns the bounded search as one of a race, which it never wins but by a bug.
func (l *ledger) rising(bound int, turns []*search.Turn) search.Func {
	progress := func(p bounded.Progress) error {
		l.progress.Store(&p)
		spent := l.spent.Load()
		switch {
		case !l.options.Settle || l.options.Bound != nil:
		case p.Bound() == 0 && !p.Schedule.Brief && l.outlasts(p):
			return errLongRuns
		case l.counted() && spent > l.budget && (p.Bound() >= 1 || spent > briefOverdraft*l.budget || p.Remaining/hopeless > briefOverdraft*l.budget):
			return errWork
		}
		return nil
	}
	return func(ctx context.Context, task *search.Task) error {
		options := bounded.Options{
			Bound: bound, Jobs: l.options.Jobs, Turns: turns, Room: newMemory(l.options.MaxMemory).room, Shard: l.options.Shard, Progress: progress,
		}
		err := bounded.Run(ctx, task, options)
		if options.Schedule.Brief = errors.Is(err, errLongRuns); options.Schedule.Brief {
			err = bounded.Run(ctx, task, options)
		}
		if err == nil {
			return errBound
		} else if ctx.Err() == nil && isFinal(err) {
			l.stopped.Store(&err)
		}
		return err
	}
}

// afterPunctualRun first tries the run in which timers fire when they are due. Under AnyClock they have
// no times, so that run can be many deviations from the fixed schedule. A failure or deadlock in it is real.
func (l *ledger) afterPunctualRun(next search.Func, room func(uint64) bool) search.Func {
	return func(ctx context.Context, task *search.Task) error {
		if task.Config.Clock == sched.AnyClock && usesTime(task.Program) && !task.All && !task.Outcomes {
			punctual := task.Derive()
			punctual.Config.Clock = sched.IdleClock
			err := bounded.Run(ctx, punctual, bounded.Options{Room: room})
			if errors.Is(err, search.ErrStopped) && punctual.Run(punctual.Keys()[0]).Cycle == 0 {
				l.narrow.Store(punctual)
				return err
			}
		}
		return next(ctx, task)
	}
}

// tails returns the search of the ends of runs, in the smallest space that is part of the task's:
// with no stale read, spurious wakeup or stall. A failure or deadlock there is one in the whole. A
// livelock need not be, as what was left out may be the way out of it, so after one the search goes
// on in the whole.
func (l *ledger) tails(turn *search.Turn, room func(uint64) bool) search.Func {
	return func(ctx context.Context, task *search.Task) error {
		narrow := task.Derive()
		narrow.Config.Memory, narrow.Config.NoSpurious, narrow.Config.LongStalls = sched.Sequential, true, false
		if task.Config.Clock != sched.AnyClock || task.Program.ReadsClock { // else which timers have fired is less to know than when they will
			narrow.Config.Clock = sched.IdleClock
		}
		tails := states.Tails(search.Options{Turns: []*search.Turn{turn}, Room: room, Shard: l.options.Shard})
		err := tails(ctx, narrow)
		if errors.Is(err, search.ErrStopped) && narrow.Run(narrow.Keys()[0]).Cycle == 0 {
			l.narrow.Store(narrow)
		} else if errors.Is(err, search.ErrStopped) {
			err = tails(ctx, task)
		}
		if !errors.Is(err, search.ErrStopped) {
			return errNarrow
		}
		return err
	}
}
