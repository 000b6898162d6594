package bounded

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/zeebo/xxh3"

	"pepcheck/explore/internal/judge"
	"pepcheck/explore/search"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
)

// The work of a world, in the units of search.Turn.
const (
	stepWork     = 400
	spinWork     = 100_000
	passWork     = 20
	saveWork     = 10 // for each word
	compareWork  = 7
	restoreWork  = 2
	overheadWork = 500 // of any of those three
)

// A worker follows branches in a world of its own.
type worker struct {
	*levels
	world *vm.World
	pace  pace
	trail trail

	steps, work, computed int

	own   []fingerprint // of the branch that it is following
	rest  int           // the steps before it next compares a state
	moves []sched.Step
}

// A trail has a saved state on each of the branches that lead to a place, the default run first.
// Places are visited in order, so going to the next takes few steps.
type trail []waypoint

type waypoint struct {
	place
	snapshot *vm.Snapshot
	pace     pace
}

func (s *levels) newWorker() (*worker, error) {
	world, err := vm.NewWorld(s.task.Program, s.task.Options(s.ctx))
	if err != nil {
		return nil, err
	}
	return &worker{levels: s, world: world, computed: world.Computed()}, nil
}

func (w *worker) takeWork() (work int) {
	computed := w.world.Computed()
	work = w.work + passWork*(computed-w.computed)
	w.work, w.computed = 0, computed
	return work
}

func (w *worker) usual() move {
	if w.progress.Schedule.Fairness == Watchful && w.pace.givesWay() {
		w.work += spinWork
	}
	return w.pace.next(w.world, w.progress.Schedule)
}

func (w *worker) take(m move) error {
	w.pace = w.pace.after(m, w.progress.Schedule)
	return w.step(m.Step)
}

// takeInstead takes a deviation where usual is the default.
func (w *worker) takeInstead(usual move, step sched.Step) error {
	w.pace = w.pace.after(usual, w.progress.Schedule).instead(step, w.progress.Schedule)
	return w.step(step)
}

func (w *worker) step(step sched.Step) error {
	w.steps++
	w.work += stepWork
	return w.world.Step(step)
}

func (w *worker) save() *vm.Snapshot {
	if w.shortens {
		w.world.KeepWrites(BriefWrites)
	}
	snapshot := w.world.Snapshot()
	w.work += overheadWork + saveWork*snapshot.Words()
	return snapshot
}

func (w *worker) restore(snapshot *vm.Snapshot, p pace) {
	w.world.Restore(snapshot)
	w.pace = p
	w.work += overheadWork + restoreWork*snapshot.Words()
}

// eagerIsShorter reports whether an Eager schedule ends the program in a small part of the steps that a Brief one takes.
func (w *worker) eagerIsShorter() bool {
	const short, longest, gain = 1 << 10, 1 << 17, 4
	length := func(schedule Schedule, most int) (steps int) {
		w.restore(w.start, pace{})
		for w.world.ForgetViews(); steps < most; steps++ {
			m := w.pace.next(w.world, schedule)
			if m.ends() {
				return steps
			} else if w.pace = w.pace.after(m, schedule); w.step(m.Step) != nil {
				break
			}
		}
		return most
	}
	eager := length(Schedule{Brief: true, Eager: true}, longest)
	enough := max(short, gain*eager)
	return eager < longest && length(Schedule{Brief: true}, enough) == enough
}

func (b *branch) depth() (n int) {
	for ; b.parent != nil; b = b.parent {
		n++
	}
	return n
}

// seek puts the world at a place, which becomes the end of the trail.
func (w *worker) seek(to place) error {
	depth, offset := to.depth(), int32(0)
	switch {
	case depth < len(w.trail) && w.trail[depth].branch == to.branch && w.trail[depth].offset <= to.offset:
		last := w.trail[depth]
		w.restore(last.snapshot, last.pace)
		if offset = last.offset; offset == to.offset {
			w.trail = w.trail[:depth+1]
			return nil
		}
	case to.parent == nil:
		w.restore(w.start, pace{})
	default:
		if err := w.seek(place{to.parent, to.at}); err != nil {
			return err
		}
		w.moves = w.world.AllMoves(w.moves[:0])
		i := slices.IndexFunc(w.moves, func(step sched.Step) bool { return w.world.Unmerged(step) == to.step })
		if err := w.takeInstead(w.usual(), w.moves[i]); err != nil {
			return err
		}
	}
	for ; offset < to.offset; offset++ {
		if err := w.take(w.usual()); err != nil {
			return err
		}
	}
	w.trail = append(w.trail[:depth], waypoint{to, w.save(), w.pace})
	return nil
}

// do makes the branches of a piece. Unless it is alone, it gives up on a long one with errLong.
func (w *worker) do(p *piece, judging, alone bool) {
	*p = piece{from: p.from, first: p.first, trail: p.trail}
	w.trail, w.steps = append(w.trail[:0], p.trail...), 0
	w.world.ResetPolls() // or its work would depend on which pieces this worker has had
	defer func() { p.work, p.steps, p.onward = w.takeWork(), w.steps, slices.Clone(w.trail) }()
	defer bytecode.CatchLimit(&p.err)
	if p.from == nil {
		w.restore(w.start, pace{})
		p.err = w.follow(p, &branch{}, judging, alone)
	}
	for i := 0; i < len(p.from) && p.err == nil; i++ {
		p.err = w.deviate(p, p.from[i], judging, alone)
	}
}

// deviate makes each branch that leaves from a place.
func (w *worker) deviate(p *piece, from place, judging, alone bool) error {
	if err := w.seek(from); err != nil {
		return err
	}
	here, usual := w.trail[len(w.trail)-1], w.usual()
	w.moves = w.world.AllMoves(w.moves[:0])
	w.work += stepWork * len(w.world.Threads()) / 2
	moved := false
	for _, step := range w.moves {
		if step == usual.Step && usual.readiness != vm.Blocked || step.Op == sched.Spin {
			continue
		}
		if moved {
			w.restore(here.snapshot, here.pace)
		}
		b, m := &branch{parent: from.branch, at: from.offset, step: w.world.Unmerged(step)}, move{step, vm.Working}
		if moved = !m.ends(); !moved {
			if judging {
				w.judgeEnd(p, sight{place: from, last: m})
			}
			continue
		}
		if err := w.takeInstead(usual, step); err != nil {
			return err
		}
		if err := w.follow(p, b, judging, alone); err != nil {
			return err
		}
	}
	return nil
}

var errLong = errors.New("a branch is far longer than the default run")

// An unfair is the error that a run may go on only for want of a fairer schedule.
type unfair struct{ fairer Fairness }

func (unfair) Error() string { return "the schedule is not fair enough" }

const (
	longBranch = 1 << 13 // steps, beyond twice the default run
	unfairRun  = 1 << 15 // likewise
	longestRun = 1 << 19 // that the default run may take before it is doubted
	endlessRun = 1 << 22
)

// follow takes the default steps of a new branch.
func (w *worker) follow(p *piece, b *branch, judging, alone bool) error {
	if judging && w.progress.Schedule.Fairness != Watchful { // whether threads only spin can depend on what they may read
		w.world.ForgetViews()
	}
	w.own, w.rest = w.own[:0], 0
	for known := w.known(judging); ; b.states++ {
		m := w.usual()
		if m.ends() {
			if judging {
				w.judgeEnd(p, sight{place: place{b, b.states}, last: m})
			}
			b.states++
			break
		}
		if w.rest--; w.rest < 0 && w.compares(m) {
			f := w.fingerprint(m, judging)
			if known.has(f) || !p.seen.add(f) {
				if judging && slices.Contains(w.own, f) {
					if err := w.blameSchedule(int(b.states)); err != nil {
						return err
					}
					p.sights = append(p.sights, sight{place: place{b, b.states}, circles: true})
				}
				break
			}
			w.own = append(w.own, f)
		}
		if b.states%1024 == 1023 {
			if stop, err := w.persist(p, b, judging, alone); stop || err != nil {
				return err
			}
		}
		if err := w.take(m); err != nil {
			return err
		}
	}
	if !judging && b.states > 0 {
		p.branches = append(p.branches, b)
	}
	return nil
}

// compares reports whether to look the state up before the default move m. That must follow
// from the state, for branches to look up the same ones.
func (w *worker) compares(m move) bool {
	const stampsPerLook = 16
	switch {
	case m.readiness == vm.Expiring || w.pace.givesWay():
		return true
	case !w.progress.Schedule.Brief:
		return m.Thread != w.pace.thread || m.Op == sched.Choose
	case m.Thread != w.pace.thread && !w.progress.Schedule.Eager:
		return w.pace.visit == 0
	}
	return w.pace.visit == 0 && w.world.Stamp(m.Thread)%stampsPerLook == 0
}

// persist decides whether to go on with a branch that is getting long.
func (w *worker) persist(p *piece, b *branch, judging, alone bool) (stop bool, err error) {
	excess := int(b.states) - 2*w.longest
	switch {
	case !alone && (excess > longBranch || w.progress.Schedule.Brief): // many brief branches join a long one, if they can see it
		return true, errLong
	case !alone:
		return false, nil
	case judging && w.world.WaitCycle() != nil:
		w.judgeEnd(p, sight{place: place{b, b.states}})
		return true, nil
	case excess > endlessRun:
		return true, ErrEndless
	case excess > unfairRun && (b.parent != nil || excess > longestRun) && b.states&(b.states+1) == 0:
		here, pace := w.save(), w.pace
		if err := w.blameSchedule(2 * LongestTurn * len(w.world.Threads())); err != nil {
			return true, err
		}
		w.restore(here, pace)
	}
	w.spend(w.takeWork())
	return false, w.report()
}

// blameSchedule returns an unfair if a fairer schedule may end a branch that goes on and on,
// to judge by its next steps, which it takes.
func (w *worker) blameSchedule(steps int) error {
	schedule, stands := w.progress.Schedule.Fairness, false
	switch schedule {
	case Patient:
		return unfair{Sliced}
	case Hurried:
		return nil
	}
	for range steps {
		m := w.usual()
		if m.readiness == vm.Expiring || m.ends() {
			return nil
		}
		if !stands {
			stands = w.pace.passTime(w.world).readiness == vm.Expiring
		}
		if err := w.take(m); err != nil {
			return err
		}
	}
	if _, spins := w.world.SpinTick(); spins && schedule == Sliced {
		return unfair{Watchful}
	} else if stands {
		return unfair{Hurried}
	}
	return nil
}

// longHistory is the size in words from which states are compared ever more rarely. A history grows for
// as long as some thread waits, so a run would otherwise take time quadratic in its length.
const longHistory = 1 << 10

// fingerprint identifies the world, with the default move that it is about to take and the pace after that.
func (w *worker) fingerprint(m move, judging bool) fingerprint {
	after := w.pace.after(m, w.progress.Schedule)
	var state [16]byte
	if judging {
		state = w.world.Fingerprint()
		w.work += overheadWork + compareWork*w.world.Words()
	} else {
		snapshot := w.save()
		if state = xxh3.HashString128(snapshot.Key()).Bytes(); snapshot.HistoryWords() > longHistory {
			w.rest = snapshot.HistoryWords() / 4
		}
	}
	var buffer [48]byte
	key := append(append(buffer[:0], state[:]...), after.polls, after.turn, after.still, after.visit)
	for _, t := range [...]sched.ThreadID{m.Thread, after.thread, after.host} { // equal states may differ in their threads' ids
		position, alive := slices.BinarySearch(w.world.Threads(), t)
		if position *= 2; alive {
			position++
		}
		key = binary.LittleEndian.AppendUint16(key, uint16(position))
	}
	if w.task.Outcomes {
		output := xxh3.Hash128(w.world.Stdout()).Bytes()
		key = append(key, output[:]...)
	}
	hash := xxh3.Hash128(key)
	return fingerprint{hash.Lo, hash.Hi | 1}
}

// A sight is a place where a run shows a bug, or may.
type sight struct {
	place
	last    move // that would end the run there, unless it is Blocked
	key     string
	kind    sched.Kind // empty for an Exit that may show a warning
	circles bool       // the default steps go round for ever from there
}

// judgeEnd notes what a run shows that ends where the world is.
func (w *worker) judgeEnd(p *piece, end sight) {
	note := func(kind sched.Kind, key string) {
		if !slices.ContainsFunc(p.sights, func(s sight) bool { return s.key == key }) {
			end.kind, end.key = kind, key
			p.sights = append(p.sights, end)
		}
	}
	w.work += stepWork * len(w.world.Threads())
	// A cycle of waits never breaks up, so it is enough to look for one here.
	threads := judge.Deadlocked(w.world)
	if threads != nil {
		note(sched.Deadlock, judge.Key(w.world, sched.Deadlock, threads...))
	}
	switch {
	case end.last.readiness == vm.Blocked:
	case end.last.Op == sched.Exit:
		judge.Exit(w.task, w.world, end.last.Thread)
		if key := judge.Suspect(w.task, w.world, end.last.Thread); key != "" {
			note("", key)
		}
	case end.last.Op == sched.Fail:
		failure := w.world.Failure(end.last.Thread)
		note(failure.Kind, search.Key(failure.Kind, failure.Span))
	case threads == nil: // every thread that can move spins
		p.sights = append(p.sights, sight{place: end.place, circles: true})
	}
}
