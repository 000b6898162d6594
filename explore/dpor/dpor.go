// Package dpor covers every behaviour of a program by running one execution for each order of
// the steps that conflict. It stores no states, and suits wide spaces whose states seldom merge.
//
// It is source sets with sleep sets (Abdulla, Aronis, Jonsson and Sagonas 2014), on memoised,
// fused steps, and going back to saved states instead of running prefixes again. When a step
// races with an earlier one, some thread that can start the reversed order is made due at the
// earlier step's state (clocks.go). Where the paper assumes that steps never block, a step here
// can wait only at its first operation, its gate; a blocked step races with the latest access to
// its gate before which it would have passed. A step that changes nothing, as in a spin loop, is
// not repeated.
//
// It runs interleavings, and checks each for a place where a stale read could have mattered,
// by the criterion of package robustness. If there is one it starts again on views, where a step
// has a branch for each write that it may read.
//
// Several cores share it through a pool (pool.go), and shards through a plan (shard.go).
package dpor

import (
	"context"
	"errors"
	"math/bits"
	"slices"

	"pepcheck/explore/internal/attempt"
	"pepcheck/explore/internal/audit"
	"pepcheck/explore/internal/conflict"
	"pepcheck/explore/internal/parts"
	"pepcheck/explore/internal/steps"
	"pepcheck/explore/internal/witness"
	"pepcheck/explore/search"
)

// Search returns the search. It gives up with ErrUnsuited on what it cannot decide without stored states.
func Search(options search.Options) search.Func {
	return func(ctx context.Context, task *search.Task) error {
		width := 8
		return attempt.Run(ctx, task, options, true, func(a *attempt.Attempt) error {
			for ; ; width += 8 {
				if err := newPool(a, width).run(); !errors.Is(err, errNarrow) {
					return err
				} else if width == steps.MostInSet {
					return ErrUnsuited
				}
			}
		})
	}
}

// ErrUnsuited says that the program needs the search that stores states: it can
// go in circles, has too many threads, or waits on several things at once.
var ErrUnsuited = errors.New("the program does not suit partial-order reduction")

var errNarrow = errors.New("there are more threads than the clocks have room for")

const mostDepth = 1 << 16

// A frame is one state of the current execution, and the step taken from it.
type frame struct {
	steps.State
	asleep    steps.ThreadSet // they need not go next: an equivalent execution is covered
	backtrack steps.ThreadSet // they must
	tried     steps.ThreadSet // they have had their turn, and sleep if they had a move
	sleepSet  int             // where this frame's entries start in worker.sleepSet

	faults   int // how many have been chosen on the way here
	thread   int
	moves    []steps.Move // the thread's, which are all taken in turn
	built    []uint32
	branch   int
	accesses int // where the step's start in worker.accesses
	races    int // likewise, in worker.races
	previous int // the frame of the thread's step before this, or of its spawn; -1 if none
	spun     uint64
}

// A sleeper is an entry of a sleep set: one thing that the next step of a sleeping thread touches.
type sleeper struct {
	thread int
	conflict.Touch
}

// A worker is one worker's search.
type worker struct {
	*witness.Judge
	auditor audit.Auditor
	clocks
	pool     *pool
	trunk    []*subtree // the steps from the first frames, which are forks
	races    []int      // for each race in the execution, the depth of its first step
	frames   []frame
	depth    int
	sleepSet []sleeper
	index    []int    // by slot: the thread's index
	spun     []uint64 // by thread: its last step, if that changed nothing
	turn     *search.Turn

	touches []conflict.Touch
	probe   steps.State
	novelty novelty
	weight  float64 // the latest share by novelty

	executions, transitions int64
	nextShare               int64 // the transitions before which it gives no work away
	reported                [2]int64
}

func (c *pool) newWorker(turn *search.Turn) *worker {
	x := c.NewRouteExpander()
	r := &worker{Judge: witness.New(c.Attempt, x), auditor: audit.New(c.Attempt, x), pool: c, turn: turn, spun: make([]uint64, c.width), depth: -1}
	r.init(c.width)
	r.frames = []frame{{State: *c.First.Clone()}}
	return r
}

// exhaust covers all that is due from the frames that are not forks.
func (r *worker) exhaust() error {
	for r.depth >= len(r.trunk) {
		f := &r.frames[r.depth]
		if f.branch == len(f.moves) && !r.nextThread(f) {
			r.retreat()
			continue
		}
		if r.Limit != nil {
			return r.Limit
		}
		if f.branch < len(f.moves) {
			if err := r.step(f); err != nil {
				return err
			}
			if r.pool.hungry.Load() && r.transitions >= r.nextShare {
				r.give()
			}
		}
	}
	return nil
}

// step is advance, with a look now and then at whether to go on.
func (r *worker) step(f *frame) error {
	if err := r.advance(f); err != nil || r.transitions%1024 != 0 && r.Work < steps.HeavyWork {
		return err
	}
	if r.report(); !r.pool.Options.Room(0) {
		return search.ErrMemory
	}
	if r.pool.stopped.Load() {
		return errStopped
	}
	return r.pool.Check()
}

func (r *worker) report() {
	r.pool.Task.Executions.Add(r.executions - r.reported[0])
	r.pool.Task.Transitions.Add(r.transitions - r.reported[1])
	if share, ok := r.novelty.share(); ok {
		r.weight = share
		r.turn.SetWeight(share / float64(min(2, r.pool.size)))
	}
	r.turn.Spend(r.Work + 2*steps.SlowWork*int(r.transitions-r.reported[1]))
	r.reported, r.Work = [2]int64{r.executions, r.transitions}, 0
}

// movesOf finds the moves of one thread from a state, leaving out a step that
// changes nothing if the thread has just taken it.
func (r *worker) movesOf(s *steps.State, thread int, spun uint64) []steps.Move {
	slot := r.ThreadSlots[thread]
	if r.Status(s.At(slot)) != parts.Running {
		r.Forget()
		return nil
	}
	r.ExpandThread(s, slot)
	r.auditor.Sample(slot, r.Moves)
	if len(r.Moves) == 1 && r.Moves[0].Step.Serial == spun {
		return nil
	}
	return r.Moves
}

// arrive picks the first thread to try from a new state, or ends the execution.
func (r *worker) arrive() error {
	if r.MayStall(&r.frames[r.depth].State) { // which conflicts with every step that meets the time
		return ErrUnsuited
	}
	f := &r.frames[r.depth]
	f.backtrack, f.tried, f.moves, f.branch = 0, 0, f.moves[:0], 0
	threads := len(r.ThreadsOf(&f.State))
	if threads > r.width {
		return errNarrow
	}
	if r.pool.Task.Outcomes {
		r.Forget()
		if r.Expand(&f.State); r.Ending {
			if _, err := r.Examine(r.route); err != nil {
				return err
			}
		}
	}
	last := 0
	if r.depth > 0 {
		last = r.frames[r.depth-1].thread
	}
	for i, thread := 0, last; i < threads; i, thread = i+1, thread+1 {
		if thread == threads {
			thread = 0
		}
		if id := f.Parts[r.ThreadSlots[thread]]; f.asleep&(1<<thread) != 0 || r.Status(id) != parts.Running {
			continue
		}
		if moves := r.movesOf(&f.State, thread, r.spun[thread]); r.Limit != nil {
			return r.Limit
		} else if len(moves) > 0 {
			f.backtrack = 1 << thread
			r.choose(f, thread, moves)
			return nil
		}
	}
	return r.conclude(f)
}

// conclude judges a state from which no thread that is awake can go on. Each
// blocked thread's step races with earlier ones as if it came last.
func (r *worker) conclude(f *frame) error {
	r.Forget()
	r.Expand(&f.State)
	if f.asleep == 0 {
		if r.executions++; r.pool.Options.Tuning.Traces != nil {
			r.pool.noteTrace(r.trace())
		}
		if _, err := r.Examine(r.route); err != nil {
			return err
		}
		if r.Progress { // a thread spins, or time must pass
			return ErrUnsuited
		}
	}
	for i := range r.Moves {
		if m := &r.Moves[i]; m.Step != nil && f.asleep&(1<<r.indexOf(m.Thread)) == 0 {
			r.raceSinceSpin(r.indexOf(m.Thread), r.touchesOf(m.Step))
		}
	}
	for _, b := range slices.Clone(r.Blocked) {
		if b.Step.Ungated || b.Step.TimeLeft > 0 {
			return ErrUnsuited
		}
		if b.Step.Gate != parts.NoSlot {
			r.raceAtGate(r.indexOf(b.Thread), b.Step.Gate)
		}
		if thread := r.indexOf(b.Thread); r.spun[thread] != 0 && b.Step.Gate != parts.NoSlot {
			r.raceSinceSpin(thread, []conflict.Touch{{Slot: b.Step.Gate, Writes: true}})
		}
	}
	return nil
}

func (r *worker) indexOf(slot parts.Slot) int {
	if int(slot) >= len(r.index) {
		r.index = make([]int, r.ThreadSlots[len(r.ThreadSlots)-1]+1)
		for i, slot := range r.ThreadSlots {
			r.index[slot] = i
		}
	}
	return r.index[slot]
}

// choose makes thread the one whose moves are taken from f. They must outlive the memo.
func (r *worker) choose(f *frame, thread int, moves []steps.Move) {
	// To choose more faults than a run may have is like not choosing some of them. Theirs
	// are the last moves, so the others keep their numbers.
	for f.faults == r.pool.Task.Config.MaxFaults && len(moves) > 1 && moves[len(moves)-1].Step.Detail.Fault {
		moves = moves[:len(moves)-1]
	}
	f.thread, f.branch, f.moves, f.built = thread, 0, append(f.moves[:0], moves...), append(f.built[:0], r.Built...)
}

// due returns the threads that have yet to go next from f.
func (f *frame) due() steps.ThreadSet { return f.backtrack &^ f.asleep &^ f.tried &^ (1 << f.thread) }

// nextThread puts the thread just covered to sleep, and picks another if one is due.
func (r *worker) nextThread(f *frame) bool {
	due := f.due()
	if due == 0 {
		return false
	}
	r.sleep(f)
	r.turnTo(f, due.First())
	return true
}

func (r *worker) turnTo(f *frame, thread int) {
	r.choose(f, thread, r.movesOf(&f.State, thread, r.spun[thread]))
}

// sleep puts the thread that has been tried from f to sleep. One that had no move
// has covered nothing, and nothing would wake it.
func (r *worker) sleep(f *frame) {
	if f.tried |= 1 << f.thread; len(f.moves) > 0 {
		f.asleep |= 1 << f.thread
	}
	for i := range f.moves {
		for _, t := range r.touchesOf(f.moves[i].Step) {
			r.sleepSet = append(r.sleepSet, sleeper{f.thread, t})
		}
	}
}

// advance takes the next move from f.
func (r *worker) advance(f *frame) error {
	if r.depth == mostDepth {
		return ErrUnsuited
	}
	if r.depth+1 == len(r.frames) {
		r.frames = append(r.frames, frame{})
		f = &r.frames[r.depth]
	}
	m, next := &f.moves[f.branch], &r.frames[r.depth+1]
	f.branch++
	r.transitions++
	if m.Step.Detail.Ungated || m.Step.Detail.TimeLeft > 0 {
		return ErrUnsuited
	}
	m.Apply(&next.State, &f.State, f.built)
	if next.faults = f.faults; m.Step.Detail.Fault {
		next.faults++
	}
	r.novelty.add(next.Hash)
	if len(r.ThreadsOf(&next.State)) > r.width {
		return errNarrow
	}

	touches := r.touchesOf(m.Step)
	next.asleep, next.sleepSet = f.asleep, len(r.sleepSet)
	for _, n := range r.sleepSet[f.sleepSet:] {
		if slices.ContainsFunc(touches, n.Conflicts) {
			next.asleep &^= 1 << n.thread
		}
	}
	for _, n := range r.sleepSet[f.sleepSet:next.sleepSet] {
		if next.asleep&(1<<n.thread) != 0 {
			r.sleepSet = append(r.sleepSet, n)
		}
	}
	f.races = len(r.races)
	if err := r.record(f, m.Step, touches); err != nil {
		return err
	}
	f.spun, r.spun[f.thread] = r.spun[f.thread], 0
	r.depth++
	if next.Hash == f.Hash {
		if m.Step.Detail.Adds {
			r.pool.spinsAdding.Store(true)
		}
		if r.spun[f.thread] = m.Step.Serial; len(f.moves) > 1 {
			return ErrUnsuited
		}
	} else if m.Step.Detail.Spurious || r.repeats(next.Hash) {
		// A spurious wakeup that goes somewhere could step past a deadlock.
		return ErrUnsuited
	}
	return r.arrive()
}

// repeats reports whether the execution goes in circles, by comparing each state
// with the one at the last power of two (Brent 1980).
func (r *worker) repeats(hash steps.Fingerprint) bool {
	return r.depth > 1 && r.frames[1<<(bits.Len(uint(r.depth-1))-1)].Hash == hash
}

// retreat goes back one step.
func (r *worker) retreat() {
	r.sleepSet = r.sleepSet[:r.frames[r.depth].sleepSet]
	if r.depth--; r.depth >= 0 {
		f := &r.frames[r.depth]
		r.spun[f.thread], r.races = f.spun, r.races[:f.races]
		r.undo(f)
	}
}

func (r *worker) route() (path steps.Route, _ error) {
	for _, f := range r.frames[:r.depth] {
		path = append(path, steps.Turn{Thread: r.ThreadSlots[f.thread], Branch: f.branch - 1})
	}
	return path, nil
}

// trace returns a hash of the execution that is the same for every order of its
// independent steps, and whichever slots its threads are in.
func (r *worker) trace() (sum uint64) {
	ids := make([]uint64, r.depth)
	for depth, f := range r.frames[:r.depth] {
		birth := slices.IndexFunc(r.spawns, func(s spawn) bool { return s.depth == f.previous && s.thread == f.thread })
		sibling := slices.IndexFunc(r.spawns, func(s spawn) bool { return s.depth == f.previous })
		id := steps.Fingerprint{}.MixedWith([]uint32{uint32(f.branch), uint32(max(-1, birth-sibling))})
		if f.previous >= 0 {
			id[1] += ids[f.previous]
		}
		for thread, after := range r.of(r.ordered, depth) {
			if thread != f.thread && after > 0 {
				id[0] += ids[after-1]
			}
		}
		ids[depth] = id.MixedWith([]uint32{0})[0]
		sum += ids[depth]
	}
	return sum
}
