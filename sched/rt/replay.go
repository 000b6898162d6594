package rt

import (
	"fmt"
	"slices"
	"time"

	"pepcheck/sched"
	"pepcheck/sched/prim"
	"pepcheck/sched/rt/outcome"
	"pepcheck/sched/schedule"
)

// replay is the policy of PEP_SCHED=replay:SCHEDULE.
type replay struct {
	*schedule.Schedule
	total int // the steps to take, with the extra rounds of the cycle

	// By thread: how many steps the run has taken after the thread's last one
	// other than Spin, and whether it then spins.
	done  map[sched.ThreadID]int
	spins map[sched.ThreadID]bool
}

// A built program cannot compare states, so it shows that a cycle repeats by
// going round it some more times, in silence.
const extraRounds = 3

func newReplay(path string) *scheduler {
	file, err := schedule.ReadFile(path)
	if err != nil {
		quit(statusUsage, "%v", err)
	}
	r := &replay{Schedule: file, total: len(file.Steps), done: map[sched.ThreadID]int{}, spins: map[sched.ThreadID]bool{}}
	for i, step := range file.Steps {
		if step.Op == sched.Spin {
			r.spins[step.Thread] = true
		} else {
			r.done[step.Thread] = i + 1
		}
	}
	if !slices.ContainsFunc(r.cycle(), renumbered) {
		r.total += extraRounds * r.Cycle
	}
	return newScheduler(file.Config, r)
}

func (r *replay) cycle() []sched.Step { return r.Steps[len(r.Steps)-r.Cycle:] }

// renumbered reports whether a step of a cycle can change how the next round is
// written: new threads get new ids, and a stale write grows older.
func renumbered(step sched.Step) bool {
	return step.Op == sched.Spawn || step.Op <= sched.CompareExchange && step.Choice != 0
}

func (r *replay) advance(s *scheduler) {
	i := s.taken
	if i == r.total {
		r.conclude(s)
	}
	if s.muted = i >= len(r.Steps); s.muted {
		i = len(r.Steps) - r.Cycle + (i-len(r.Steps))%r.Cycle
	}
	reason := r.take(s, r.Steps[i])
	if reason == "" {
		return
	}
	r.allowForInlining(s, r.Steps[i].Thread)
	if s.muted {
		reason = "the cycle does not repeat: " + reason
	}
	if r.Hash != program.Hash {
		reason += " (the program has changed since the schedule was written)"
	}
	s.conclude(outcome.Outcome{Divergence: &outcome.Divergence{Step: i + 1, Reason: reason}}, statusDiverged)
}

// take takes the step, or says why it cannot.
func (r *replay) take(s *scheduler, step sched.Step) string {
	if step.Op == sched.Tick && step.Choice != 0 {
		s.pass(step.Choice, uint64(step.Span()))
		return ""
	}
	if step.Op == sched.Tick {
		if len(s.blocked()) != len(s.live) || !s.tick() {
			return "time cannot pass, as a thread can go on or none awaits a timer"
		}
		return ""
	}
	a := s.actors[step.Thread] // the schedule is valid, so it has been spawned
	at := outcome.At(site(a.Pending.At))
	switch choices := s.choices(a, true); {
	case a.Finished:
		return fmt.Sprintf("%q has finished, and cannot take the step %s", a.name(), step.Op)
	case a.Pending.Op != step.Op:
		return fmt.Sprintf("the next step of %q is %s%s, not %s", a.name(), a.Pending.Op, at, step.Op)
	case len(choices) > 0 && !slices.Contains(choices, step.Choice):
		return fmt.Sprintf("the %s of %q%s cannot have the choice %d", step.Op, a.name(), at, step.Choice)
	case len(choices) == 0 || !s.attempt(a, step.Choice):
		return s.wait(a).String()
	}
	return ""
}

// allowForInlining ends the run if the schedule ends in a thread's failure, and
// that thread overflows its stack a little sooner or later than recorded. The two
// back ends inline different calls, and so count the depth differently.
func (r *replay) allowForInlining(s *scheduler, thread sched.ThreadID) {
	const longRun = sched.LeastDepth / 4
	if r.Kind != sched.Panic || s.taken < longRun || r.Steps[len(r.Steps)-1] != (sched.Step{Thread: thread, Op: sched.Fail}) {
		return
	}
	a := s.actors[thread]
	s.muted = true
	for range len(r.Steps) {
		choices := s.choices(a, false)
		if a.Finished || a.Pending.Op == sched.Fail || a.Pending.Op == sched.Exit || len(choices) == 0 || !s.attempt(a, choices[0]) {
			break
		}
	}
	if s.muted = false; a.Pending.message == prim.StackOverflow {
		s.attempt(a, 0)
	}
}

// conclude judges the state at the end of the schedule.
func (r *replay) conclude(s *scheduler) {
	blocked := s.deadlock()
	if r.Cycle > 0 && r.Kind == sched.Livelock {
		s.stuck(sched.Livelock, fmt.Sprintf("the last %d steps repeat, and the program never ends", r.Cycle), blocked)
	}
	if r.Cycle > 0 && r.Kind == sched.Deadlock {
		idle := slices.DeleteFunc(blocked, func(a *actor) bool { return r.done[a.ID] > len(r.Steps)-r.Cycle })
		if len(idle) > 0 {
			s.stuck(sched.Deadlock, "a thread stays blocked while the others run on", idle)
		}
		for _, since := range s.waitingSince {
			if since <= len(r.Steps)-r.Cycle {
				s.stuck(sched.Deadlock, "a task gets no turn while the others run on", nil)
			}
		}
	}
	s.conclude(outcome.Outcome{}, statusDiverged)
}

// The checker has proved a recorded Spin, so a short run only has to bear it out.
// A thread with no steps left may spin too, unrecorded; what it would do next
// matters only to a bug that is a state.
const (
	shortPatience = 100 * time.Millisecond
	longPatience  = 10 * time.Second
)

func (r *replay) patience(s *scheduler, a *actor) time.Duration {
	switch {
	case s.taken < r.done[a.ID]:
		return 0
	case r.spins[a.ID] || r.Kind != sched.Deadlock && r.Kind != sched.Livelock:
		return shortPatience
	}
	return longPatience
}

func (*replay) saveAs() string { return "" }
