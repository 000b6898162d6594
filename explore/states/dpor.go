package states

import (
	"context"
	"errors"
	"math"
	"math/bits"
	"slices"

	"pepcheck/explore/search"
	"pepcheck/sched/vm"
)

// DPOR returns the search that runs one execution for each order of conflicting
// steps: source sets with sleep sets (Abdulla, Aronis, Jonsson and Sagonas 2014),
// on memoised steps, and going back to saved states instead of running prefixes
// again. It suits wide spaces whose states seldom merge.
//
// It runs interleavings, and checks each for a place where a stale read could
// have mattered (clocks.go). If there is one it starts again on views, where a
// step has a branch for each write that it may read.
//
// Several cores share it through a crew (crew.go), and shards through a plan (shard_dpor.go).
//
// It gives up with ErrUnsuited on what it cannot decide without stored states.
func DPOR(options Options) search.Func {
	return func(ctx context.Context, task *search.Task) error {
		first := &guess{Guess: vm.Guess{Distinct: true, Gated: true, Synchronous: true}, ownMonitor: true}
		width := 8
		return attempts(ctx, task, options, first, func(a *attempt) error {
			for ; ; width += 8 {
				if err := newCrew(a, width).run(); !errors.Is(err, errNarrow) {
					return err
				} else if width == mostThreads {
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

const (
	mostThreads = 64
	mostDepth   = 1 << 16
)

// threadSet holds threads by their index in expander.threadSlots.
type threadSet uint64

// A frame is one state of the current execution, and the step taken from it.
type frame struct {
	state
	asleep    threadSet // they need not go next: an equivalent execution is covered
	backtrack threadSet // they must
	tried     threadSet // they have had their turn, and sleep if they had a move
	naps      int       // where this frame's entries start in reduction.naps

	thread   int
	moves    []move // the thread's, which are all taken in turn
	built    []uint32
	branch   int
	accesses int // where the step's start in reduction.accesses
	races    int // likewise, in reduction.races
	previous int // the frame of the thread's step before this, or of its spawn; -1 if none
	spun     uint64
}

// A nap is what the next step of a sleeping thread touches.
type nap struct {
	thread int
	touch
}

// A reduction is one worker's search.
type reduction struct {
	*expander
	clocks
	crew   *crew
	trunk  []*way // the steps from the first frames, which are forks
	races  []int  // for each race in the execution, the depth of its first step
	frames []frame
	depth  int
	naps   []nap
	index  []int    // by slot: the thread's index
	spun   []uint64 // by thread: its last step, if that changed nothing
	turn   *search.Turn

	touches []touch
	probe   state
	novelty novelty
	weight  float64 // the latest share by novelty

	executions, transitions int64
	nextGift                int64 // the transitions before which it gives no work away
	reported                [2]int64
}

func (c *crew) newReduction(turn *search.Turn) *reduction {
	r := &reduction{expander: c.newRouteExpander(), crew: c, turn: turn, spun: make([]uint64, c.width), depth: -1}
	r.init(c.width)
	r.frames = []frame{{state: *c.first.clone()}}
	return r
}

// exhaust covers all that is due from the frames that are not forks.
func (r *reduction) exhaust() error {
	for r.depth >= len(r.trunk) {
		f := &r.frames[r.depth]
		if f.branch == len(f.moves) && !r.nextThread(f) {
			r.retreat()
			continue
		}
		if r.limit != nil {
			return r.limit
		}
		if f.branch < len(f.moves) {
			if err := r.step(f); err != nil {
				return err
			}
			if r.crew.hungry.Load() && r.transitions >= r.nextGift {
				r.give()
			}
		}
	}
	return nil
}

// step is advance, with a look now and then at whether to go on.
func (r *reduction) step(f *frame) error {
	if err := r.advance(f); err != nil || r.transitions%1024 != 0 && r.work < heavyWork {
		return err
	}
	if r.report(); (r.transitions%(1<<16) == 0 || r.options.AuditAll || r.options.EarlySplit) && !r.options.Room(0) {
		return ErrMemory
	}
	if r.crew.stopped.Load() {
		return errDisbanded
	}
	return r.check()
}

func (r *reduction) report() {
	r.task.Executions.Add(r.executions - r.reported[0])
	r.task.Transitions.Add(r.transitions - r.reported[1])
	if share, ok := r.novelty.share(); ok {
		r.weight = share
		r.turn.SetWeight(share / float64(min(2, r.crew.size)))
	}
	r.turn.Spend(r.work + 2*slowWork*int(r.transitions-r.reported[1]))
	r.reported, r.work = [2]int64{r.executions, r.transitions}, 0
}

// movesOf finds the moves of one thread from a state, leaving out a step that
// changes nothing if the thread has just taken it.
func (r *reduction) movesOf(s *state, thread int, spun uint64) []move {
	r.forget()
	r.begin(s)
	slot := r.threadSlots[thread]
	if id := s.at(slot); id != 0 && r.entry(id).status == vm.Running {
		r.follow(slot, r.threads[id].root)
		r.audit(slot, 0)
	}
	if len(r.moves) == 1 && r.moves[0].step.serial == spun {
		return nil
	}
	return r.moves
}

// arrive picks the first thread to try from a new state, or ends the execution.
func (r *reduction) arrive() error {
	f := &r.frames[r.depth]
	f.backtrack, f.tried, f.moves, f.branch = 0, 0, f.moves[:0], 0
	threads := len(r.threadsOf(&f.state))
	if threads > r.width {
		return errNarrow
	}
	if r.guess.Outputs {
		r.forget()
		if r.expand(&f.state); r.ending {
			if _, err := r.judge(r.route); err != nil {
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
		if id := f.parts[r.threadSlots[thread]]; f.asleep&(1<<thread) != 0 || id == 0 || r.entry(id).status != vm.Running {
			continue
		}
		if moves := r.movesOf(&f.state, thread, r.spun[thread]); r.limit != nil {
			return r.limit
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
func (r *reduction) conclude(f *frame) error {
	r.forget()
	r.expand(&f.state)
	if f.asleep == 0 {
		if r.executions++; r.options.Traces != nil {
			r.crew.noteTrace(r.trace())
		}
		if _, err := r.judge(r.route); err != nil {
			return err
		}
		if r.progress { // a thread spins, or time must pass
			return ErrUnsuited
		}
	}
	for i := range r.moves {
		if m := &r.moves[i]; m.step != nil && f.asleep&(1<<r.indexOf(m.thread)) == 0 {
			r.raceSinceSpin(r.indexOf(m.thread), r.touchesOf(m.step))
		}
	}
	for _, b := range slices.Clone(r.blocked) {
		if b.step.Tangled || b.step.TimeLeft > 0 {
			return ErrUnsuited
		}
		if b.step.Gate != vm.NoSlot {
			r.raceAtGate(r.indexOf(b.thread), b.step.Gate)
		}
		if thread := r.indexOf(b.thread); r.spun[thread] != 0 && b.step.Gate != vm.NoSlot {
			r.raceSinceSpin(thread, []touch{{b.step.Gate, true}})
		}
	}
	return nil
}

func (r *reduction) indexOf(slot vm.Slot) int {
	if int(slot) >= len(r.index) {
		r.index = make([]int, r.knownSlots)
		for i, slot := range r.threadSlots {
			r.index[slot] = i
		}
	}
	return r.index[slot]
}

// choose makes thread the one whose moves are taken from f. They must outlive the memo.
func (r *reduction) choose(f *frame, thread int, moves []move) {
	f.thread, f.branch, f.moves, f.built = thread, 0, append(f.moves[:0], moves...), append(f.built[:0], r.built...)
}

// due returns the threads that have yet to go next from f.
func (f *frame) due() threadSet { return f.backtrack &^ f.asleep &^ f.tried &^ (1 << f.thread) }

func (s threadSet) first() int { return bits.TrailingZeros64(uint64(s)) }

// nextThread puts the thread just covered to sleep, and picks another if one is due.
func (r *reduction) nextThread(f *frame) bool {
	due := f.due()
	if due == 0 {
		return false
	}
	r.sleep(f)
	r.turnTo(f, due.first())
	return true
}

func (r *reduction) turnTo(f *frame, thread int) {
	r.choose(f, thread, r.movesOf(&f.state, thread, r.spun[thread]))
}

// sleep puts the thread that has been tried from f to sleep. One that had no move
// has covered nothing, and nothing would wake it.
func (r *reduction) sleep(f *frame) {
	if f.tried |= 1 << f.thread; len(f.moves) > 0 {
		f.asleep |= 1 << f.thread
	}
	for i := range f.moves {
		for _, t := range r.touchesOf(f.moves[i].step) {
			r.naps = append(r.naps, nap{f.thread, t})
		}
	}
}

// advance takes the next move from f.
func (r *reduction) advance(f *frame) error {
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
	if m.step.detail.Tangled || m.step.detail.TimeLeft > 0 {
		return ErrUnsuited
	}
	f.built, r.built = r.built, f.built
	next.memory = next.memory[:0]
	r.apply(&next.state, &f.state, m)
	f.built, r.built = r.built, f.built
	r.novelty.add(next.hash)
	if len(r.threadsOf(&next.state)) > r.width {
		return errNarrow
	}

	touches := r.touchesOf(m.step)
	next.asleep, next.naps = f.asleep, len(r.naps)
	for _, n := range r.naps[f.naps:] {
		if slices.ContainsFunc(touches, n.conflicts) {
			next.asleep &^= 1 << n.thread
		}
	}
	for _, n := range r.naps[f.naps:next.naps] {
		if next.asleep&(1<<n.thread) != 0 {
			r.naps = append(r.naps, n)
		}
	}
	f.races = len(r.races)
	if err := r.record(f, m.step, touches); err != nil {
		return err
	}
	f.spun, r.spun[f.thread] = r.spun[f.thread], 0
	r.depth++
	if next.hash == f.hash {
		if r.spun[f.thread] = m.step.serial; len(f.moves) > 1 {
			return ErrUnsuited
		}
	} else if m.step.detail.Spurious || r.repeats(next.hash) {
		// A spurious wakeup that goes somewhere could step past a deadlock.
		return ErrUnsuited
	}
	return r.arrive()
}

// repeats reports whether the execution goes in circles, by comparing each state
// with the one at the last power of two (Brent 1980).
func (r *reduction) repeats(hash fingerprint) bool {
	return r.depth > 1 && r.frames[1<<(bits.Len(uint(r.depth-1))-1)].hash == hash
}

// retreat goes back one step.
func (r *reduction) retreat() {
	r.naps = r.naps[:r.frames[r.depth].naps]
	if r.depth--; r.depth >= 0 {
		f := &r.frames[r.depth]
		r.spun[f.thread], r.races = f.spun, r.races[:f.races]
		r.undo(f)
	}
}

func (r *reduction) route() (path route, _ error) {
	for _, f := range r.frames[:r.depth] {
		path = append(path, turn{r.threadSlots[f.thread], f.branch - 1})
	}
	return path, nil
}

// trace returns a hash of the execution that is the same for every order of its
// independent steps, and whichever slots its threads are in.
func (r *reduction) trace() (sum uint64) {
	ids := make([]uint64, r.depth)
	for depth, f := range r.frames[:r.depth] {
		birth := slices.IndexFunc(r.spawns, func(s spawn) bool { return s.depth == f.previous && s.thread == f.thread })
		sibling := slices.IndexFunc(r.spawns, func(s spawn) bool { return s.depth == f.previous })
		id := fingerprint{}.mixedWith([]uint32{uint32(f.branch), uint32(max(-1, birth-sibling))})
		if f.previous >= 0 {
			id[1] += ids[f.previous]
		}
		for thread, after := range r.of(r.ordered, depth) {
			if thread != f.thread && after > 0 {
				id[0] += ids[after-1]
			}
		}
		ids[depth] = id.mixedWith([]uint32{0})[0]
		sum += ids[depth]
	}
	return sum
}

// novelty measures how many of the states that executions pass through are new.
// Where few are, storing states does better, and should have the cores.
type novelty struct {
	recent      [1 << 12]uint32
	seen, fresh int
}

func (n *novelty) add(hash fingerprint) {
	slot := &n.recent[hash[0]%uint64(len(n.recent))]
	if n.seen++; *slot != uint32(hash[1]) {
		*slot = uint32(hash[1])
		n.fresh++
	}
}

func (n *novelty) share() (weight float64, ok bool) {
	if n.seen < 1<<13 {
		return 0, false
	}
	ratio := float64(n.fresh) / float64(n.seen)
	n.seen, n.fresh = 0, 0
	// From a quarter up, storing could save less than a stored state costs.
	return max(0.02, min(4, math.Pow(ratio/0.18, 4)), 8*ratio*ratio), true
}
