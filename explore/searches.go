package explore

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"pepcheck/explore/abstract"
	"pepcheck/explore/dpor"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/loose"
	"pepcheck/explore/sample"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/internal/ir"
	"pepcheck/reports/result"
	"pepcheck/sched/vm"
)

// An ending is how one search ended.
type ending struct {
	strategy Strategy
	err      error // nil if it covered everything
	summary  search.Summary
	without  abstract.Proof
	loosely  loose.Proof
	reach    reach
	narrow   *search.Task // if a search with other settings found the bug
}

func (e *ending) stats(task *search.Task) result.Stats {
	stats := counts(task)
	if e.err == nil { // what the proof took, without the other searches and failed guesses
		stats = result.Stats{States: e.summary.States, Transitions: e.summary.Transitions, Executions: e.summary.Executions}
	}
	stats.Strategy, stats.Collision = string(e.strategy), e.summary.Collision
	return stats
}

// A contender is one search and the turns that it runs in.
type contender struct {
	ending
	search search.Func
	turn   *search.Turn
	crash  error

	// lasts says that it may go on when the counted budget is spent.
	lasts bool
}

// Under Auto the state search has this head start, in units of work, since it
// settles most programs within it; a variant starts halfway. The others then get these shares of the work,
// where each of its workers has 1; DPOR adjusts its own by how well it does.
const (
	headStart     = 4_000_000
	reductionPart = 0.5
	samplingPart  = 0.05
)

// highestBound is where the bounded search stops if it has not been given a bound.
const highestBound = 100

var errSettled = errors.New("another search reached the verdict")

// runSearches runs the strategy's searches until one settles the matter or all have ended.
func runSearches(ctx context.Context, task *search.Task, options Options) *ending {
	jobs, cores := max(1, options.Jobs), search.NewCores()
	room := newMemory(options.MaxMemory).room
	book := newLedger(task, options)
	if cores.Meter = book.charge; book.counted() { // one search runs at a time, so they take their turns in the same way on any machine
		jobs = 1
	}
	var contenders []*contender
	enter := func(strategy Strategy, turn *search.Turn) *contender {
		c := &contender{ending: ending{strategy: strategy}, turn: turn}
		contenders = append(contenders, c)
		return c
	}
	if options.Bound != nil && task.Monitor == nil {
		options.Strategy = Bounded
	}
	shards := map[Strategy]search.Shard{divided(ctx, task, options): options.Shard}
	onAllCores := func(c *contender, strategy Strategy, weight float64) search.Options {
		turns := []*search.Turn{c.turn}
		for len(turns) < jobs {
			turns = append(turns, cores.Spare(weight))
		}
		return search.Options{Jobs: jobs, Turns: turns, Room: room, Shard: shards[strategy], Summary: &c.summary}
	}
	stateSearch := func(c *contender) search.Func { return states.Search(onAllCores(c, States, 1)) }
	reduction := func(c *contender) search.Func { return dpor.Search(onAllCores(c, DPOR, reductionPart)) }

	switch options.Strategy {
	case Bounded:
		c := enter(Bounded, cores.Queue(1, 0))
		c.search = book.afterPunctualRun(book.rising(*options.Bound, nil), room) // it has no rival for the other cores
	case States:
		c := enter(States, cores.Queue(1, 0))
		c.search = stateSearch(c)
	case DPOR:
		c := enter(DPOR, cores.Queue(1, 0))
		c.search = func(ctx context.Context, task *search.Task) error {
			if err := reduction(c)(ctx, task); !errors.Is(err, dpor.ErrUnsuited) {
				return err
			}
			// Once other shards may have covered their parts by DPOR, only the whole will do.
			if c.strategy = States; !c.summary.Dealt {
				shards[States] = options.Shard
			}
			return stateSearch(c)(ctx, task)
		}
	case Sample:
		for job := range jobs {
			c := enter(Sample, cores.Queue(1, 0))
			c.search = sampling(c.turn, book, options.Shard, job, jobs)
		}
	default:
		c := enter(States, cores.Queue(1, 0))
		exact := onAllCores(c, States, 1)
		c.search = states.Search(exact)
		c = enter(States, cores.Queue(1, headStart/2))
		variants := &abstraction{}
		c.search = late(variants.states(c, onAllCores(c, States, 1), exact.Turns, options.Settle))
		if !options.Settle && !task.Program.Uses(ir.FiberResume) {
			c = enter(DPOR, cores.Queue(2*reductionPart, reductionDelay))
			c.search = late(variants.reduction(c, onAllCores(c, DPOR, reductionPart)))
		}
		if loose.Suits(task.Program) {
			c = enter(States, cores.Queue(1, looseDelay(task)))
			c.search = late(loosening(c, book, room))
		}
		c = enter(DPOR, cores.Queue(reductionPart, headStart))
		c.search = late(reduction(c))
		c = enter(Sample, cores.Queue(samplingPart, 2*headStart))
		c.search = late(sampling(c.turn, book, options.Shard, 0, 1))
		bugsDelay := 10 * headStart // setting those searches up would slow the short proofs
		if options.Settle {
			bugsDelay = headStart
		}
		c = enter(Bounded, cores.Queue(1, bugsDelay))
		turns := onAllCores(c, Bounded, 1).Turns
		for _, turn := range turns {
			turn.Weigh = book.boundedShare
		}
		c.search, c.lasts = late(book.rising(highestBound, turns)), true
		if !task.All && !task.Outcomes {
			c = enter(States, cores.Queue(1, bugsDelay+3*headStart))
			c.search, c.turn.Weigh = late(book.tails(c.turn, room)), book.tailsShare
		}
	}
	end := race(ctx, task, cores, jobs, book, options, contenders)
	end.reach, end.narrow = book.reached(), book.narrow.Load()
	if errors.Is(end.err, errWork) && end.reach.bound() < 1 && ctx.Err() != nil { // the bounded search had more work left to it
		end.err = context.Cause(ctx)
	}
	return end
}

// late skips a search if the matter was settled before it got a core.
func late(run search.Func) search.Func {
	return func(ctx context.Context, task *search.Task) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return run(ctx, task)
	}
}

func race(ctx context.Context, task *search.Task, cores *search.Cores, jobs int, book *ledger, options Options, contenders []*contender) *ending {
	ctx, settle := context.WithCancelCause(ctx)
	defer settle(nil)
	budgeted, exhaust := context.WithCancelCause(ctx)
	defer exhaust(nil)
	book.exhaust = exhaust
	first := contenders[0].strategy
	var winner atomic.Pointer[contender]
	var running sync.WaitGroup
	for _, c := range contenders {
		running.Go(func() {
			c.turn.Take()
			defer c.turn.Leave()
			defer func() {
				cause := recover()
				if limit, ok := cause.(*vm.Limit); ok { // from a World's Snapshot, which returns no error
					c.err = limit
				} else if c.crash = search.Crashed(cause); c.crash != nil {
					settle(errSettled)
				}
			}()
			ctx := ctx
			if !c.lasts {
				ctx = budgeted
			}
			if c.err = c.search(ctx, task); c.err == nil || errors.Is(c.err, search.ErrStopped) {
				winner.CompareAndSwap(nil, c)
				settle(errSettled)
			} else if c == contenders[0] && isFinal(c.err) {
				settle(errSettled)
			}
		})
	}
	defer cores.Start(jobs, headStart)()
	if await(&running, task, options) {
		for _, c := range contenders {
			if c.crash != nil {
				panic(c.crash)
			}
		}
		winner.CompareAndSwap(nil, contenders[0])
	}
	if c := winner.Load(); c != nil {
		return new(c.ending) // and the other searches are garbage
	}
	return &ending{strategy: first, err: errTime}
}

// isFinal reports whether what ended the state search would end the others too.
func isFinal(err error) bool {
	return !errors.Is(err, search.ErrMemory) && !errors.Is(err, parts.ErrDeep) && !errors.Is(err, errWork)
}

// sampling returns the search that samples one of several streams of schedules.
// One whole run is worth much, as many bugs are in every run. After that it has its share.
func sampling(turn *search.Turn, book *ledger, shard search.Shard, job, jobs int) search.Func {
	const steps, stepWork, passWork, longRun = 64, 800, 30, 1 << 16
	return func(ctx context.Context, task *search.Task) error {
		sampler, err := sample.New(ctx, task, sample.Options{Part: shard.Index*jobs + job, Parts: max(1, shard.Count) * jobs})
		for round := 0; err == nil; round++ {
			if turn.Weigh = book.samplingShare; round < longRun && !sampler.SawEnd() && !task.Config.Endless {
				turn.Weigh = nil
				turn.SetWeight(1)
			}
			before, finished := sampler.Computed(), sampler.Finished()
			err = sampler.Advance(steps)
			book.samples.Add(sampler.Finished() - finished)
			turn.Spend(steps*stepWork + (sampler.Computed()-before)*passWork)
		}
		return err
	}
}
