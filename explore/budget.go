package explore

import (
	"context"
	"errors"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/internal/awake"
	"pepcheck/internal/crash"
	"pepcheck/reports/result"
)

var errTime = errors.New("the time budget ran out")

// WithBudget returns a context in which searches run out of time after limit, unless that is 0.
func WithBudget(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, errTime)
}

// timeLeft returns what remains of the time budget.
func (o Options) timeLeft() time.Duration {
	if o.Time == 0 {
		return math.MaxInt64
	}
	return o.Time - time.Since(o.Started)
}

// windDown is the part of the time budget that a search leaves for stopping and saying
// what grew, which take longer the longer it has run.
const windDown = 0.03

// timeToExit returns about how long the system will take to free the process's memory.
func (o Options) timeToExit() time.Duration {
	const bytesPerNanosecond = 10
	return min(time.Duration(inUse()/bytesPerNanosecond), o.Time/20)
}

// watchPeriod is how often the budgets are looked at.
const watchPeriod = 5 * time.Millisecond

// enforce calls exceeded when the searches must end to keep to the budgets, until the
// function that it returns is called. It covers what does not ask for room, such as long
// steps and sampling, and has garbage collected before that takes the process too far.
func enforce(task *search.Task, options Options, exceeded context.CancelCauseFunc) (stop func()) {
	m := newMemory(options.MaxMemory)
	var spent atomic.Bool
	task.Claim = func(bytes uint64) {
		if !spent.Load() && !m.fits(bytes, 98, 92) {
			spent.Store(true)
			exceeded(search.ErrMemory)
		}
	}
	// Memory is watched apart, as a collection can take long.
	stopMemory := every(watchPeriod, func() {
		m.pace()
		task.Claim(0)
	})
	watchTime := func() {
		reserve := time.Duration(windDown*float64(options.Time)) + min(timeToReport(task), options.Time/2)
		if options.timeLeft() <= reserve+options.timeToExit() {
			exceeded(errTime)
		}
	}
	watchTime()
	stopTime := every(watchPeriod, watchTime)
	return func() {
		stopTime()
		stopMemory()
	}
}

// await waits for searches to end, and reports whether they did. One thing that cannot be
// interrupted, such as copying a huge heap, can keep a search long past its time. It is then
// left to end by itself, unless it has seen a bug or the search of calls is to follow it.
func await(running *sync.WaitGroup, task *search.Task, options Options) bool {
	const leastWait = 2 * time.Second // so that a short budget gives the same kind of report on a busy machine
	if options.Time == 0 || task.Monitor != nil {
		running.Wait()
		return true
	}
	done := make(chan struct{})
	go func() {
		running.Wait()
		close(done)
	}()
	last := options.Started.Add(max(options.Time, leastWait))
	for wait := time.Until(last); ; wait = watchPeriod {
		select {
		case <-done:
			return true
		case <-time.After(wait):
			if task.Writing.Load() == 0 {
				return false
			}
		}
	}
}

// Prepare runs work that cannot be interrupted, such as compiling, within the budgets.
// It returns nil if that finishes. If a budget runs out or ctx ends first, it returns
// the report that says so, and work runs on: the process should print it and exit.
func Prepare(ctx context.Context, options Options, doing string, work func()) *result.Report {
	done := make(chan struct{})
	go func() {
		defer crash.Guard()
		work()
		close(done)
	}()
	limited, abandon := context.WithCancelCause(context.WithoutCancel(ctx))
	defer abandon(nil)
	tighter := options
	tighter.MaxMemory -= options.MaxMemory / 10 // work goes on allocating while garbage is collected
	defer enforce(&search.Task{}, tighter, abandon)()
	const leastWait = time.Second // so that a short budget still gives a report on the search
	waited := make(chan struct{})
	stop := awake.AfterFunc(leastWait-time.Since(options.Started), func() { close(waited) })
	defer stop()
	var cause error
	select {
	case <-done:
		return nil
	case <-limited.Done():
		cause = context.Cause(limited)
	case <-ctx.Done():
		cause = context.Cause(ctx)
	}
	if !errors.Is(cause, search.ErrMemory) {
		select {
		case <-done:
			return nil
		case <-waited:
		}
	}
	report := &result.Report{Verdict: result.Inconclusive}
	explainEnd(report, &ending{err: cause}, options)
	report.Reason += " while " + doing
	report.Stats.Seconds = time.Since(options.Started).Seconds()
	return report
}

// A memory is a limit on the memory of the whole process; 0 is none.
type memory struct{ limit uint64 }

// codeBytes is about how much of the executable is resident.
const codeBytes = 14 << 20

func newMemory(limit uint64) memory { return memory{limit - min(codeBytes, limit/4)} }

// MaxLiveHeap returns how much of the memory budget is left for live Go objects, beside
// the code and the collector's slack; 0 is no limit.
func (o Options) MaxLiveHeap() uint64 { return newMemory(o.MaxMemory).percent(85) }

func (m memory) percent(n uint64) uint64 { return m.limit / 100 * n }

// room reports whether this many more bytes fit. Garbage is given back first, if
// that is what it takes.
func (m memory) room(bytes uint64) bool { return m.fits(bytes, 90, 80) }

func (m memory) fits(bytes, withGarbage, without uint64) bool {
	if m.limit == 0 || inUse()+bytes <= m.percent(withGarbage) {
		return true
	}
	debug.FreeOSMemory()
	return inUse()+bytes <= m.percent(without)
}

// pace tells the garbage collector how much of the limit is left for its heap.
func (m memory) pace() {
	if m.limit > 0 {
		debug.SetMemoryLimit(int64(m.percent(95) - min(states.Mapped(), m.percent(85))))
	}
}

func inUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64() + states.Mapped()
}
