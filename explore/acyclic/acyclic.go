package acyclic

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"pepcheck/explore/internal/attempt"
	"pepcheck/explore/internal/audit"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/internal/witness"
	"pepcheck/explore/search"
	"pepcheck/internal/ir"
	"pepcheck/sched/vm/bytecode"
)

// These say why there is no proof.
var (
	ErrCircles  = errors.New("a run can go on for ever")
	ErrUnsuited = errors.New("the program takes time, or has too many threads")
)

// Options are the settings of the search, which uses one core.
type Options struct {
	search.Options

	// See, if set, is shown how threads use cells, perhaps more than once. Its error ends the search.
	See func(CellUse) error

	// Ends, if set, receives how the runs of the last attempt end.
	Ends *Ends

	// Progress, if set, is told now and then how many moves have been taken.
	Progress func(taken int64)
}

// A CellUse is what a step, or a blocked thread's attempt, does with a cell.
type CellUse struct {
	Thread, Cell parts.Slot
	Label        bytecode.Label
	Contents     *ir.Type
	Manner       ir.Manner
	Changes      bool

	MeetsMates bool // the step also uses what the tasks of a worker share
}

// Ends is how runs end.
type Ends struct {
	Statuses []int // each once
	Leave    bool  // some end with a thread that can never finish
}

// Search returns the search. The bugs that it gives its task have a kind, but no steps.
func Search(options Options) search.Func {
	options.Tuning.Off = append(slices.Clone(options.Tuning.Off), "symmetry", "stubborn", "projection")
	return func(ctx context.Context, task *search.Task) error {
		return attempt.Run(ctx, task, options.Options, false, func(a *attempt.Attempt) error { return newSearcher(a, options).run() })
	}
}

// A searcher makes one attempt.
type searcher struct {
	*witness.Judge
	options     Options
	auditor     audit.Auditor
	tracksViews bool
	reduces     bool

	futures  *futures
	effects  map[string]*effect
	bySerial []*effect
	attempts map[*parts.Outcome]*effect
	threads  []parts.Slot // by index
	indices  []int        // by slot: 1 + its index

	visited table
	stack   []frame
	cycles  cycles

	ends        Ends
	transitions int64
	wakes       bool     // some move has been spurious, so a run may be longer than there are states
	reported    [2]int64 // states and transitions
	refusal     error
}

func newSearcher(a *attempt.Attempt, options Options) *searcher {
	x := a.NewExpander()
	x.KeepDetails = true
	return &searcher{
		Judge: witness.New(a, x), options: options, auditor: audit.New(a, x), tracksViews: a.Reductions.Memory.TracksViews(),
		reduces: options.Tuning.Of("persistent") != tuning.Off,
		futures: newFutures(), effects: map[string]*effect{}, attempts: map[*parts.Outcome]*effect{},
	}
}

// A frame is a state whose moves are being taken.
type frame struct {
	state steps.State
	place int32 // in cycles.open
	low   int32 // the least place that it is known to reach

	waiting []*effect
	ready   []*effect
	seed    *effect // what its set starts with
	enabled steps.ThreadSet
	set     steps.ThreadSet // the persistent set so far
	taken   steps.ThreadSet // those of them whose moves have been listed
	settled steps.ThreadSet // and those whose attempts have been dealt with

	successors []successor // of the thread at hand
	next       int
	entries    []entry // of its summary so far

	// Its first move, and the summary after that.
	first      *effect
	afterFirst summary
}

type successor struct {
	state    steps.State
	effect   *effect
	spurious bool
}

func (s *searcher) run() error {
	if s.Stepper.M.Ticks() {
		return ErrUnsuited
	}
	defer s.summarise()
	err := s.enter(&s.Attempt.First)
	for count := 0; err == nil && len(s.stack) > 0; count++ {
		switch f := &s.stack[len(s.stack)-1]; {
		case f.next < len(f.successors):
			err = s.take(f)
		case s.grow(f):
			s.list(f, (f.set & f.enabled &^ f.taken).First())
		default:
			err = s.leave(f)
		}
		if err == nil && (count%256 == 255 || s.Work >= steps.HeavyWork) {
			err = s.report()
		}
	}
	return cmp.Or(s.refusal, err)
}

func (s *searcher) report() error {
	states, task := int64(s.visited.size), s.Attempt.Task
	task.States.Add(states - s.reported[0])
	task.Transitions.Add(s.transitions - s.reported[1])
	if s.reported = [2]int64{states, s.transitions}; s.options.Progress != nil {
		s.options.Progress(s.transitions)
	}
	if turns := s.options.Turns; turns != nil {
		turns[0].Spend(s.Work + s.futures.work)
	}
	if s.Work, s.futures.work = 0, 0; !s.Attempt.Options.Room(0) {
		return search.ErrMemory
	}
	return s.Attempt.Check()
}

func (s *searcher) summarise() {
	states := s.visited.size
	*s.Attempt.Options.Summary = search.Summary{States: int64(states), Transitions: s.transitions, Collision: collisionChance(states + s.futures.numbers.size)}
	if !s.wakes {
		s.Attempt.Options.Summary.SumSteps = int64(states)
	}
	if s.options.Ends != nil {
		*s.options.Ends = s.ends
	}
}

// mostAttempts keeps those that the memo has dropped from piling up.
const mostAttempts = 1 << 16

// enter pushes a new state.
func (s *searcher) enter(state *steps.State) error {
	s.stack = slices.Grow(s.stack, 1)[:len(s.stack)+1]
	f := &s.stack[len(s.stack)-1]
	*f = frame{state: f.state, waiting: f.waiting[:0], ready: f.ready[:0], successors: f.successors[:0], entries: f.entries[:0]}
	f.state.CopyFrom(state)
	f.place = s.cycles.add(state.Hash)
	f.low, *s.visited.claim(state.Hash) = f.place, openAt(f.place)

	if s.Tidy(); len(s.attempts) > mostAttempts {
		clear(s.attempts)
	}
	s.ExpandOnly(&f.state)
	s.auditor.Sample(parts.NoSlot, s.Moves)
	s.Work += 4*steps.SlowWork + 2*steps.MoveWork*(len(s.Moves)+len(s.Blocked))
	if err := s.judge(); err != nil {
		return err
	}
	for _, b := range s.Blocked {
		f.waiting = append(f.waiting, s.attemptOf(b.Thread, b.Step))
	}
	for i := range s.Moves {
		m := &s.Moves[i]
		if s.wakes = s.wakes || m.Spurious(); m.Step == nil {
			return ErrCircles
		} else if stutters(m, f) {
			f.waiting = append(f.waiting, s.attemptOf(m.Thread, m.Step.Detail))
			continue
		}
		e := s.effectOf(m.Thread, m.Step)
		f.ready = append(f.ready, e)
		if f.enabled |= 1 << e.thread; !m.Spurious() && (f.seed == nil || e.before(f.seed)) {
			f.seed = e
		}
	}
	if f.set = f.enabled; f.seed != nil && s.reduces {
		f.set = 1 << f.seed.thread
	}
	for _, attempt := range f.waiting {
		f.entries = s.futures.merge(f.entries, attempt.own)
	}
	return s.refusal
}

// stutters reports whether a move only wakes a thread that then waits as before.
func stutters(m *steps.Move, from *frame) bool { return m.Spurious() && m.Hash == from.state.Hash }

// grow adds to the set what its blocked threads need, and reports whether it has moves yet to take.
func (s *searcher) grow(f *frame) bool {
	for f.set&f.enabled&^f.taken == 0 {
		open := f.set &^ f.settled
		if open == 0 || f.enabled&^f.taken == 0 {
			return false
		}
		f.settled |= open
		for _, attempt := range f.waiting {
			if open&(1<<attempt.thread) == 0 {
				continue
			}
			if awaited := attempt.joins & s.unfinished(f); awaited&f.set == 0 {
				f.set |= awaited & -awaited
			}
			s.futures.unblocking(attempt, f.first, f.afterFirst, f.prevent)
		}
	}
	return true
}

// prevent makes sure that the set has a thread of an entry's past. One that can move needs no others to stay blocked.
func (f *frame) prevent(r race) {
	if r.past&f.set != 0 {
		return
	}
	var best *effect
	for _, e := range f.ready {
		if r.past&(1<<e.thread) != 0 && (best == nil || e.before(best)) {
			best = e
		}
	}
	if best != nil {
		r.thread = best.thread
	}
	f.set |= 1 << r.thread
}

func (s *searcher) unfinished(f *frame) (threads steps.ThreadSet) {
	for i, slot := range s.threads {
		if id := f.state.At(slot); id != 0 && s.Status(id) != parts.Finished {
			threads |= 1 << i
		}
	}
	return threads
}

// list finds the successors by one thread's moves.
func (s *searcher) list(f *frame, thread int) {
	f.taken, f.successors, f.next = f.taken|1<<thread, f.successors[:0], 0
	s.ExpandThread(&f.state, s.threads[thread])
	for i := range s.Moves {
		if m := &s.Moves[i]; !stutters(m, f) {
			f.successors = slices.Grow(f.successors, 1)[:len(f.successors)+1]
			to := &f.successors[len(f.successors)-1]
			to.effect, to.spurious = s.effectOf(m.Thread, m.Step), m.Spurious()
			m.Apply(&to.state, &f.state, s.Built)
		}
	}
}

// take enters the next successor if it is new, and otherwise learns from it.
func (s *searcher) take(f *frame) error {
	to := &f.successors[f.next]
	known := *s.visited.claim(to.state.Hash)
	if known == absent {
		return s.enter(&to.state)
	}
	f.next++
	s.transitions++
	s.Work += steps.SlowWork
	after, closed := known.summary()
	if !closed {
		if len(to.effect.creates) > 0 || to.effect.spawns != 0 {
			return ErrCircles // its summary would mix up the objects that take one slot in turn
		}
		f.low, f.set = min(f.low, s.cycles.open[known.place()].low), f.set|f.enabled
		if !to.spurious {
			s.cycles.edges = append(s.cycles.edges, [2]int32{f.place, known.place()})
		}
	}
	if f.entries = s.futures.prefix(f.entries, to.effect, after, f.prevent); f.first == nil {
		f.first, f.afterFirst = to.effect, after
	}
	return nil
}

// leave pops a state whose set is complete.
func (s *searcher) leave(f *frame) error {
	s.stack = s.stack[:len(s.stack)-1]
	if f.seed != nil && f.enabled != 1<<f.seed.thread {
		if f.seed.seeds++; f.taken != 1<<f.seed.thread {
			f.seed.forks++
		}
	}
	if f.low < f.place {
		s.cycles.open[f.place].low, s.cycles.open[f.place].summary = f.low, s.futures.number(f.entries)
		return nil
	}
	members, circles := s.cycles.close(f.place)
	if circles {
		return ErrCircles
	}
	for _, m := range members {
		f.entries = s.futures.merge(f.entries, s.futures.lists[m.summary])
	}
	whole := s.futures.number(f.entries)
	for _, m := range members {
		*s.visited.claim(m.hash) = mark(whole)
	}
	return nil
}

// indexOf returns the index of a thread in sets.
func (s *searcher) indexOf(thread parts.Slot) int {
	if missing := int(thread) + 1 - len(s.indices); missing > 0 {
		s.indices = append(s.indices, make([]int, missing)...)
	}
	if s.indices[thread] == 0 {
		if len(s.threads) == steps.MostInSet {
			s.refusal = ErrUnsuited
			return 0
		}
		s.threads = append(s.threads, thread)
		s.indices[thread] = len(s.threads)
	}
	return s.indices[thread] - 1
}

func (s *searcher) setOf(threads []parts.Slot) (set steps.ThreadSet) {
	for _, thread := range threads {
		set |= 1 << s.indexOf(thread)
	}
	return set
}

// show passes a step's uses of cells to Options.See.
func (s *searcher) show(thread parts.Slot, o *parts.Outcome, changed []steps.Change) {
	if s.Space.Slots() > mostSlots {
		s.refusal = ErrUnsuited
	}
	mates := slices.ContainsFunc(o.Touched, s.Space.SharedByMates)
	for _, slot := range o.Touched {
		if info := s.Space.Slot(slot); info.Cell && s.options.See != nil && s.refusal == nil {
			s.refusal = s.options.See(CellUse{thread, slot, info.Family.Label(), info.Family.Type().Elem, o.MannerOn(slot), s.alters(changed, slot), mates})
		}
	}
}
