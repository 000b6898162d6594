package debug

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"pepcheck/internal/awake"
	"pepcheck/reports"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/trace/debug/target"
)

// A Stop says where the program has come to, and why it stopped there.
type Stop struct {
	Reason     Reason
	Breakpoint *Breakpoint
	Finding    *result.Finding // the bug, for Failed
	Exit       *int            // the status, if the program is about to end normally
	Step       int             // the number of the step that comes next; 0 in the middle of local code
	Remark     string
	Output     string // what the program printed on the way
}

// A Reason is why the program stopped.
type Reason int

// The reasons.
const (
	Arrived Reason = iota // where the command was to go
	Started               // at the program's first line
	Hit                   // at a breakpoint
	Failed                // at the bug
	Ended                 // the run has no more steps
	Paused                // it was interrupted
	Gone                  // the process that was attached to has ended
)

// An until is the moments at which the process is to stop, besides the run's end.
type until struct {
	clock       uint64 // if not 0
	steps       int    // between steps, if not 0, after one fewer than this
	token       uint32 // if not 0, when this thread starts a line
	depth       int32  // in a call that is no deeper than this
	breakpoints bool
}

func gap(steps int) until { return until{steps: steps + 1} }

// end returns the number of steps after which the program stays: a last step that
// would end the process is not taken.
func (s *Session) end() int {
	steps := s.story.Run.Steps
	if s.story.Exit != nil || len(steps) > 0 && steps[len(steps)-1].Op == sched.Fail {
		return len(steps) - 1
	}
	return len(steps)
}

func (s *Session) pastLastStep() bool {
	return s.at.clock != 0 && s.at.token == 0 && s.at.steps == s.end()
}

func (s *Session) atEnd() bool { return s.outlook == told && s.pastLastStep() }

// errPaused says that the program was interrupted, and has stopped at some moment.
var errPaused = errors.New("interrupted")

// pauseTime is how long an interrupted program has to come to its next moment.
const pauseTime = 5 * time.Second

// resume runs to the first of some moments. After any error but errPaused, the
// process is gone, and the next move starts another.
func (s *Session) resume(ctx context.Context, u until) error {
	if s.outlook == told {
		return s.run(ctx, u)
	}
	// The program takes long local code for an endless loop, and goes on without its thread.
	// An earlier step may rely on that, but the last one's code must be waited for.
	if last := s.end() - 1; s.at.steps < last || s.at.steps == last && (s.at.token != 0 || s.at.clock == 0) {
		early := u
		early.steps = min(cmp.Or(u.steps, math.MaxInt), last+1)
		err := s.run(ctx, early)
		if err != nil || s.at.token != 0 || early.steps == u.steps || s.at.clock >= s.hooks.Field("StopClock").Uint() {
			return err
		}
	}
	s.hooks.Field("Patience").Set(math.MaxInt64 / 2)
	return s.run(ctx, u)
}

func (s *Session) run(ctx context.Context, u until) error {
	s.threads = nil
	s.mark(u.breakpoints)
	steps := s.end()
	if u.steps != 0 {
		steps = min(steps, u.steps-1)
	}
	s.hooks.Field("StopSteps").Set(uint64(steps))
	s.hooks.Field("StopClock").Set(cmp.Or(u.clock, math.MaxUint64))
	s.hooks.Field("StopToken").Set(uint64(u.token))
	s.hooks.Field("StopDepth").Set(uint64(u.depth))
	patience := s.hooks.Field("Patience")
	patience.Set(patience.Uint() + uint64(20*time.Millisecond))

	halt, err := s.leave(ctx)
	if halt == target.Interrupted {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		defer cancel()
		defer awake.AfterFunc(pauseTime, cancel)()
		s.hooks.Field("StopClock").Set(0)
		halt, err = s.leave(ctx)
	}
	if err == nil && halt == target.Stop {
		s.at = moment{s.hooks.Field("Clock").Uint(), int(s.hooks.Field("Steps").Int()), uint32(s.hooks.Field("Token").Uint())}
		err = errors.Join(s.agrees(), s.process.Fault())
	} else if err == nil {
		err = s.surprise(halt)
	}
	if err != nil {
		return errors.Join(err, s.kill())
	} else if ctx.Err() != nil {
		return errPaused
	}
	return nil
}

// leave lets the process run until it halts anywhere but at the present moment. A request
// to stop that came too late for its run is still pending, and can keep the process
// from getting past the hook that it stands at, which it then hits again.
func (s *Session) leave(ctx context.Context) (target.Halt, error) {
	for {
		halt, err := s.process.Continue(ctx)
		if err != nil || halt != target.Stop || s.hooks.Field("Clock").Uint() != s.at.clock {
			return halt, err
		} else if err := s.process.Fault(); err != nil {
			return halt, err
		}
	}
}

// agrees checks that the process is about to take the step that the machine took.
func (s *Session) agrees() error {
	steps := s.story.Run.Steps
	if s.at.token != 0 || s.at.steps == len(steps) || steps[s.at.steps].Op == sched.Tick {
		return nil
	}
	want := steps[s.at.steps]
	if got := sched.Op(s.hooks.Field("Threads").Index(int(want.Thread)).Field("Pending", "Op").Uint()); got != want.Op {
		return fmt.Errorf("the built program comes to a step '%s' where the checker has '%s'", got, want.Op)
	}
	return nil
}

// surprise describes a halt that a run which follows its schedule never comes to.
func (s *Session) surprise(halt target.Halt) error {
	switch halt {
	case target.Interrupted:
		return errors.New("the program was in a long call of the library, and had to be ended; 'goto' starts it again")
	case target.Exited:
		return fmt.Errorf("the built program ended early: %s", s.output())
	}
	outcome := s.hooks.Field("Outcome")
	return fmt.Errorf("the built program does not follow the schedule: %s%s",
		outcome.Field("Divergence", "Reason").Text(), outcome.Field("Bug", "Message").Text())
}

// seek goes to a reading of the clock or a gap between steps, in either direction.
func (s *Session) seek(ctx context.Context, u until) error {
	here := u.clock == s.at.clock || u.steps != 0 && u.steps-1 == s.at.steps && s.at.token == 0
	if s.process != nil && s.at.clock != 0 && here {
		return nil
	}
	if s.process == nil || u.clock != 0 && u.clock < s.at.clock || u.steps != 0 && u.steps-1 < s.at.steps {
		if err := s.launch(); err != nil {
			return err
		}
	}
	return s.resume(ctx, u)
}

// stop describes the present moment, after a move that ended with err.
func (s *Session) stop(stop Stop, err error) (Stop, error) {
	if errors.Is(err, errPaused) {
		stop = Stop{Reason: Paused}
	} else if err != nil {
		return stop, err
	}
	stop.Output = s.output()
	if s.at.token == 0 {
		stop.Step = s.NextStep()
	}
	switch story := s.story; {
	case s.at.clock == 1 && stop.Reason == Arrived && !s.atEnd():
		stop.Reason = Started
	case !s.atEnd():
	case story.Finding != nil:
		stop.Reason, stop.Finding, stop.Remark = Failed, story.Finding, reports.Headline(story.Finding)
	case story.Exit != nil:
		stop.Reason, stop.Exit, stop.Remark = Ended, story.Exit, fmt.Sprintf("the program ends here, with exit status %d", *story.Exit)
	default:
		stop.Reason, stop.Remark = Ended, "the schedule ends here; from now on the threads take turns"
	}
	stop.Remark, s.remark = strings.TrimSpace(s.remark+"\n"+stop.Remark), ""
	return stop, s.selectActive()
}

// jump is stop, for a move that does not show what the program printed.
func (s *Session) jump(stop Stop, err error) (Stop, error) {
	stop, err = s.stop(stop, err)
	stop.Output = ""
	return stop, err
}

// NextStep returns the number of the first of Steps that has not been taken.
func (s *Session) NextStep() int { return sort.SearchInts(s.story.Kernel, s.at.steps) + 1 }

// Goto goes to just before one of Steps. Step 0 is the program's first line, and
// one past the last step is the end of the run.
func (s *Session) Goto(ctx context.Context, step int) (Stop, error) {
	if s.story == nil {
		return Stop{}, ErrAttached
	} else if err := s.lookAhead(ctx, step); err != nil {
		return s.jump(Stop{}, err)
	}
	switch {
	case step < 0 || step > len(s.story.Steps)+1:
		return Stop{}, fmt.Errorf("there is no step %d: the run has %d", step, len(s.story.Steps))
	case step == 0:
		return s.jump(Stop{}, s.seek(ctx, until{clock: 1}))
	case step > len(s.story.Steps):
		return s.jump(Stop{}, s.seek(ctx, gap(s.end())))
	}
	return s.jump(Stop{}, s.seek(ctx, gap(s.story.Kernel[step-1])))
}

// End goes to the end of the run, or of the steps that are planned at a time.
func (s *Session) End(ctx context.Context) (Stop, error) {
	if s.story == nil {
		return Stop{}, ErrAttached
	} else if err := s.lookAhead(ctx, len(s.story.Steps)+horizon); err != nil {
		return s.jump(Stop{}, err)
	}
	return s.Goto(ctx, len(s.story.Steps)+1)
}

// Back goes to just before the latest step that has been taken.
func (s *Session) Back(ctx context.Context) (Stop, error) {
	if s.story == nil {
		return Stop{}, ErrAttached
	}
	return s.Goto(ctx, s.NextStep()-1)
}

// Continue runs to a breakpoint or to the end of the run.
func (s *Session) Continue(ctx context.Context) (Stop, error) {
	if s.story == nil {
		return s.runAttached(ctx)
	}
	return s.forward(ctx, until{breakpoints: true})
}

// Step runs until the selected thread starts another line, in any call.
func (s *Session) Step(ctx context.Context) (Stop, error) {
	return s.line(ctx, math.MaxInt16, s.forward)
}

// Next is Step, but passes over the calls that the selected frame makes.
func (s *Session) Next(ctx context.Context) (Stop, error) { return s.line(ctx, 0, s.forward) }

// Out runs until the selected frame has returned, and its thread starts a line.
func (s *Session) Out(ctx context.Context) (Stop, error) { return s.line(ctx, -1, s.forward) }

// Previous undoes Next.
func (s *Session) Previous(ctx context.Context) (Stop, error) { return s.line(ctx, 0, s.backward) }

// ReverseContinue goes back to the latest breakpoint that was passed, or to the start.
func (s *Session) ReverseContinue(ctx context.Context) (Stop, error) {
	if s.story == nil {
		return Stop{}, ErrAttached
	}
	return s.backward(ctx, until{breakpoints: true})
}

// line moves to a line of the selected thread, in a call at most so much deeper
// than the selected frame. Other threads run as the schedule has it.
func (s *Session) line(ctx context.Context, deeper int32, move func(context.Context, until) (Stop, error)) (Stop, error) {
	if s.story == nil {
		return Stop{}, ErrAttached
	}
	thread, frame, err := s.Selected()
	if err != nil {
		return Stop{}, err
	}
	u := until{token: thread.token, depth: math.MaxInt32, breakpoints: true}
	if frame != nil {
		u.depth = depthOf(frame.raw) + deeper
	}
	return move(ctx, u)
}

func depthOf(frame target.Frame) int32 { return int32(frame.Variables()["_depth"].Int()) }

func (s *Session) forward(ctx context.Context, u until) (Stop, error) {
	if s.process == nil {
		return Stop{}, errNoProcess
	}
	if s.atEnd() {
		if s.story.Finding != nil || s.story.Exit != nil {
			return s.stop(Stop{}, nil)
		}
		if _, err := s.replan(ctx, s.lastMover()+1); err != nil || s.atEnd() {
			return s.jump(Stop{}, err)
		}
	}
	for {
		if s.outlook != told && s.pastLastStep() {
			if err := s.catchUp(ctx); err != nil || s.atEnd() {
				return s.stop(Stop{}, err)
			}
		}
		if err := s.resume(ctx, u); err == nil && s.outlook != told && s.pastLastStep() {
			if s.hooks.Field("StopClock").Uint() == 0 { // u's thread has ended
				return s.stop(Stop{}, s.catchUp(ctx))
			}
			continue
		} else if err != nil || s.at.token == 0 {
			return s.stop(Stop{}, err)
		}
		if stop, wanted := s.wanted(u); wanted || s.hooks.Field("StopClock").Uint() == 0 { // u's thread has ended
			return s.stop(stop, nil)
		}
	}
}

// wanted reports whether the line that the process has stopped at is one of u's,
// which it may not be if a breakpoint has a condition.
func (s *Session) wanted(u until) (Stop, bool) {
	if s.at.token == 0 || s.process == nil {
		return Stop{}, false
	}
	frame, ok := s.process.Top()
	if !ok {
		return Stop{}, false
	}
	if stop, hit := s.hit(frame); hit {
		return stop, true
	}
	return Stop{}, s.at.token == u.token && depthOf(frame) <= u.depth
}

// backward goes to the latest of u's lines before now. It looks for one in
// stretches that begin ever longer ago, each of which takes a launch.
func (s *Session) backward(ctx context.Context, u until) (Stop, error) {
	var latest uint64
	var stop Stop
	for end, span := s.at.clock, uint64(16); end > 1 && latest == 0; end, span = end-min(span, end-1), span*16 {
		u.clock = end
		err := s.seek(ctx, until{clock: end - min(span, end-1)})
		for ; err == nil && s.at.clock < end && !s.pastLastStep(); err = s.resume(ctx, u) {
			if here, wanted := s.wanted(u); wanted {
				latest, stop = s.at.clock, here
			}
		}
		if err != nil {
			return s.jump(Stop{}, err)
		}
	}
	return s.jump(stop, s.seek(ctx, until{clock: max(latest, 1)}))
}

// Switch lets a thread take the next step, and as many more as it can. What the
// run had after this point is forgotten.
func (s *Session) Switch(ctx context.Context, number int) (Stop, error) {
	if s.story == nil {
		return Stop{}, ErrAttached
	}
	// Which threads can go next is known only once the local code under way has finished.
	if s.outlook != told && s.at.steps == s.end() {
		if err := s.finishCode(ctx); err != nil {
			return s.jump(Stop{}, err)
		}
	}
	statuses, err := s.Statuses(ctx)
	if err != nil {
		return Stop{}, err
	}
	i := slices.IndexFunc(statuses, func(status Status) bool { return status.Number == number })
	switch {
	case i < 0:
		return Stop{}, noThread(number)
	case statuses[i].blocked && statuses[i].State == Idle:
		return Stop{}, fmt.Errorf("%s cannot go next: it has no task to run", statuses[i].Name)
	case statuses[i].blocked:
		return Stop{}, fmt.Errorf("%s cannot go next: it %s", statuses[i].Name, reports.WaitText(&statuses[i].Wait))
	case statuses[i].IsTask && !statuses[i].active:
		return Stop{}, fmt.Errorf("%s cannot go next: the tasks of one thread run in the order that they were woken", statuses[i].Name)
	}
	return s.replan(ctx, statuses[i].id)
}

// replan goes to the gap before the next step, in a new run that gives it to a thread.
func (s *Session) replan(ctx context.Context, next sched.ThreadID) (Stop, error) {
	taken := s.at.steps
	if err := s.plan(ctx, s.story.Run.Steps[:taken], true, next); err != nil {
		return Stop{}, err
	}
	return s.jump(Stop{}, s.restart(ctx, gap(taken)))
}

func (s *Session) lastMover() sched.ThreadID {
	for _, step := range slices.Backward(s.story.Run.Steps[:s.at.steps]) {
		if step.Thread != sched.NoThread {
			return step.Thread
		}
	}
	return sched.Main
}
