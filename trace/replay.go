package trace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pepcheck/internal/ir"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/schedule"
	"pepcheck/sched/vm"
)

// A Replayed is what came of following a schedule.
type Replayed struct {
	// Report has the verdict bug, or else inconclusive: one run proves nothing.
	Report result.Report

	// Run is the steps that the program took, which after an edit need not be those
	// of the schedule. Its Kind is empty if it shows no bug.
	Run sched.Run

	// Diverged says that the program could not take all the schedule's steps.
	Diverged bool

	Log []string // the lines that a watched program logged
}

// Replay follows a schedule through a program, which may have been edited since.
// Prints and other steps that order nothing may have come or gone; every other
// step must be there, and enabled. The error is a *vm.Limit.
func Replay(ctx context.Context, program *vm.Program, s *schedule.Schedule) (*Replayed, error) {
	r, err := follow(ctx, program, s, false)
	if err == nil && r.edited && r.divergence == "" && r.found == nil && s.Kind != "" {
		// A print that was added just before a thread blocks has no later step to bring it on.
		if again, err := follow(ctx, program, s, true); err == nil && again.found != nil {
			r = again
		}
	}
	if err != nil {
		return nil, err
	}
	return r.conclude(ctx, program)
}

// SourceHash returns what a schedule records of a program's text.
func SourceHash(program *ir.Program) string {
	var texts []string
	for _, file := range program.Files {
		texts = append(texts, file.Text)
	}
	return schedule.Hash(texts...)
}

// Options returns the settings of a world that gives up when ctx ends.
func Options(ctx context.Context, config sched.Config) vm.Options {
	return vm.Options{Config: config, Interrupt: func() error { return context.Cause(ctx) }}
}

// A follower takes the steps of a schedule.
type follower struct {
	*narrator
	schedule *schedule.Schedule
	edited   bool

	took       []sched.Step
	found      *bug
	divergence string

	// An object that was renamed still has one name for each that it had.
	renamed map[string]string
	differs string // the first step that broke that rule
}

// incidental reports whether an operation may come and go with an edit that
// leaves the synchronisation alone.
func incidental(op sched.Op) bool { return op == sched.Print || op == sched.Release || op == sched.Now }

// maxIncidental is the most such steps that a thread may add in one place.
const maxIncidental = 1 << 20

// follow takes as many of a schedule's steps as it can. If eager, the threads
// also take their incidental steps before the cycle and at the end.
func follow(ctx context.Context, program *vm.Program, s *schedule.Schedule, eager bool) (*follower, error) {
	n, err := newNarrator(program, Options(ctx, s.Config))
	if err != nil {
		return nil, err
	}
	n.mostSteps = mostReplayed
	f := &follower{narrator: n, schedule: s, edited: s.Hash != SourceHash(program.Source), renamed: map[string]string{}}
	for i := 0; i <= len(s.Steps) && f.divergence == "" && err == nil; i++ {
		beginsCycle := s.Cycle > 0 && i == len(s.Steps)-s.Cycle
		if eager && (beginsCycle || i == len(s.Steps)) {
			for _, t := range slices.Clone(f.world.Threads()) {
				err = errors.Join(err, f.catchUp(t))
			}
		}
		if beginsCycle {
			f.beginCycle()
		}
		if i < len(s.Steps) && err == nil {
			err = f.followStep(i)
		}
		if i%1024 == 0 && ctx.Err() != nil {
			err = &vm.Limit{Reason: "the replay was interrupted", Err: context.Cause(ctx)}
		}
	}
	if f.world.Ended() {
		f.inCycle, f.taken = false, 0
	}
	if err == nil && f.divergence == "" {
		f.found = f.bug()
	}
	return f, err
}

func (f *follower) takeNext(step sched.Step) error {
	f.took = append(f.took, step)
	return f.take(step)
}

// catchUp takes the incidental steps that t has before its next of another kind.
func (f *follower) catchUp(t sched.ThreadID) error {
	for range maxIncidental {
		op := pending(f.world, t)
		if !incidental(op) || f.world.Ended() {
			break
		}
		if err := f.takeNext(sched.Step{Thread: t, Op: op}); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) followStep(i int) error {
	step := f.schedule.Steps[i]
	if f.edited && !f.world.Allows(step) {
		if incidental(step.Op) {
			return nil
		}
		threads := []sched.ThreadID{step.Thread}
		if step.Op == sched.Tick {
			threads = slices.Clone(f.world.Threads())
		}
		for _, t := range threads {
			if err := f.catchUp(t); err != nil {
				return err
			}
		}
	}
	if f.edited && f.differs == "" {
		f.compareObjects(i)
	}
	switch {
	case !f.world.Allows(step):
		if f.divergence = f.differs; f.differs == "" {
			f.divergence = f.at(f.refusal(i))
		}
	case step.Op == sched.Exit && f.schedule.Kind == sched.Deadlock && f.world.WaitCycle() != nil:
		// A built program notices a cycle only as it exits.
	default:
		return f.takeNext(step)
	}
	return nil
}

// at puts the number that the next step would have in a listing before a reason.
func (f *follower) at(reason string) string {
	return fmt.Sprintf("the program does not follow the schedule at step %d: %s", f.omitted+len(f.entries)+1, reason)
}

func (f *follower) hint(i int) schedule.Hint {
	if len(f.schedule.Hints) == 0 {
		return schedule.Hint{}
	}
	return f.schedule.Hints[i]
}

// compareObjects notes if step i is of the right kind, but on another object.
// That is no divergence yet, but is the cause of one that follows.
func (f *follower) compareObjects(i int) {
	step, was := f.schedule.Steps[i], f.hint(i).Object
	if was == "" || step.Op == sched.Wake || incidental(step.Op) || pending(f.world, step.Thread) != step.Op || step.Op == sched.Finish {
		return
	}
	op := f.world.Describe(step.Thread)
	is := op.Object.Label
	if _, seen := f.renamed[was]; !seen && !slices.ContainsFunc(f.world.Made(), func(o vm.Object) bool { return o.Label == was }) {
		f.renamed[was] = is
	} else if !seen {
		f.renamed[was] = was
	}
	if is != "" && f.renamed[was] != is {
		f.differs = f.at(f.instead(i, op))
	}
}

// instead contrasts a thread's next operation with step i.
func (f *follower) instead(i int, op vm.Operation) string {
	step, hint := f.schedule.Steps[i], f.hint(i)
	wanted := step.Op.String()
	if step.Op == sched.Action {
		wanted = "call"
	}
	if wanted = "'" + wanted + "'"; hint.Object != "" {
		wanted += " on " + hint.Object
	}
	if hint.Line > 0 {
		wanted += fmt.Sprintf(" (then at line %d)", hint.Line)
	}
	w := f.waitOf(step.Thread)
	does := "comes to " + waitCall(w)
	switch op.Op {
	case sched.Fail:
		does = fmt.Sprintf("fails with %q", f.world.Failure(step.Thread).Message)
	case sched.Finish, sched.Exit:
		return fmt.Sprintf("%s comes to its end, where the schedule has %s", w.Thread, wanted)
	}
	return fmt.Sprintf("%s %s at %s:%d, where the schedule has %s", w.Thread, does, w.File, w.Line, wanted)
}

// waitOf describes the next operation of t.
func (f *follower) waitOf(t sched.ThreadID) result.Wait {
	op := f.blockedAt(t)
	return f.wait(t, op, f.names())
}

// refusal says why step i is not enabled.
func (f *follower) refusal(i int) string {
	step := f.schedule.Steps[i]
	switch _, running := slices.BinarySearch(f.world.Threads(), step.Thread); {
	case f.world.Ended():
		return "the program has ended"
	case step.Op == sched.Tick:
		return "time cannot pass, as a thread can go on or none awaits a timer"
	case int(step.Thread) >= f.world.Started():
		return fmt.Sprintf("it has started only %d threads", f.world.Started())
	case !running:
		return f.names().threads[step.Thread] + " has finished"
	}
	op := f.world.Describe(step.Thread)
	if op.Op != step.Op {
		return f.instead(i, op)
	}
	w := f.waitOf(step.Thread)
	call := fmt.Sprintf("%s at %s:%d", waitCall(w), w.File, w.Line)
	switch {
	case len(w.For) > 0:
		return fmt.Sprintf("%s must wait in %s for %s", w.Thread, call, series(w.For))
	case !f.world.Ready(step.Thread):
		return fmt.Sprintf("%s must wait in %s", w.Thread, call)
	case step.Op <= sched.CompareExchange:
		return fmt.Sprintf("%s can no longer see the old value in %s", w.Thread, call)
	}
	return fmt.Sprintf("the %s of %s cannot turn out as it did", call, w.Thread)
}

const noProof = "; that is no proof, so explore the program again"

// conclude judges the run.
func (f *follower) conclude(ctx context.Context, program *vm.Program) (*Replayed, error) {
	r := &Replayed{Run: sched.Run{Steps: f.took}, Diverged: f.divergence != ""}
	r.Report = result.Report{Program: program.Source.Files[0].Path, Files: program.Source.Files, Verdict: result.Inconclusive}
	r.Report.Stats = result.Stats{Transitions: int64(len(f.took)), Executions: 1}
	for _, line := range f.world.Log() {
		r.Log = append(r.Log, line.Text)
	}
	kind, doubt := f.schedule.Kind, ""
	if kind.IsWarning() && !r.Diverged && (f.found == nil || f.taken > 0) { // its cycle is no trap
		return r, f.concludeWarning(ctx, program, r)
	}

	// The search that found the cycle showed it to be a trap only in the old program.
	if f.found != nil && f.taken > 0 && f.edited {
		switch escape, err := findEscape(ctx, program, f.schedule.Config, f.world, f.found); {
		case err != nil:
			return nil, err
		case escape == wayOut:
			f.found, doubt = nil, "this schedule no longer fails: its cycle still repeats, but there is now a way out of it"+noProof
		case escape == unknown:
			f.found, doubt = nil, "the cycle still repeats, but the program has changed, and only 'pepcheck explore' can tell if there is a way out"
		}
	}
	switch {
	case f.found != nil:
		r.Run.Kind, r.Run.Cycle = f.found.kind, f.taken
		r.Report.Verdict, r.Report.Findings = result.Bug, []result.Finding{f.finding(f.found)}
		if kind != "" && kind != f.found.kind {
			r.Report.Reason = fmt.Sprintf("the schedule was recorded for another kind of bug (%s)", kind)
		}
		return r, nil
	case doubt != "":
		r.Report.Reason = doubt
	case r.Diverged && kind != "" && f.edited:
		r.Report.Reason = f.divergence + ". So this schedule no longer fails" + noProof
	case r.Diverged:
		r.Report.Reason = f.divergence
	case kind != "":
		r.Report.Reason = "this schedule no longer fails" + noProof
	default:
		r.Report.Reason = "this schedule shows no bug, which says nothing of the others"
	}
	f.inCycle, f.taken = false, 0
	r.Report.Run, r.Report.Advice = f.run(f.names()), f.omissions()
	return r, nil
}

// pending returns the next operation of t; Finish if it is not running.
func pending(w *vm.World, t sched.ThreadID) sched.Op {
	if _, running := slices.BinarySearch(w.Threads(), t); !running {
		return sched.Finish
	}
	op, _ := w.Pending(t)
	return op
}
