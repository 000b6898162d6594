package trace

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// Explain confirms that run ends in a bug of its kind, and returns that as a
// finding without a Schedule. The error is a *vm.Limit, or says that the run is
// no witness, which is a fault of whoever made it.
func Explain(program *vm.Program, options vm.Options, run sched.Run) (result.Finding, error) {
	return ExplainLast(MostListed, program, options, run)
}

// ExplainLast is Explain for a finding that lists at most this many steps, and output in proportion.
func ExplainLast(steps int, program *vm.Program, options vm.Options, run sched.Run) (result.Finding, error) {
	_, f, err := explain(steps, program, options, run)
	return f, err
}

func explain(steps int, program *vm.Program, options vm.Options, run sched.Run) (*narrator, result.Finding, error) {
	n, err := newNarrator(program, options)
	if err != nil {
		return nil, result.Finding{}, err
	}
	n.mostSteps, n.mostOutput = steps, steps*outputPerStep
	found, err := n.confirm(run, n.take)
	if err != nil {
		return nil, result.Finding{}, fmt.Errorf("confirming the %s: %w", run.Kind, err)
	}
	return n, n.finding(found), nil
}

// runTo tells the run so far, with the waits of the threads and tasks that b leaves stuck.
func (n *narrator) runTo(b *bug) (*result.Run, *names) {
	blocked := make([]vm.Operation, 0, len(b.threads))
	if !n.world.Ended() {
		for _, t := range b.threads {
			blocked = append(blocked, n.blockedAt(t))
		}
	}
	for _, u := range b.tasks {
		n.mention(u.Object)
	}
	names := n.names()
	run := n.run(names)
	for i, op := range blocked {
		if t := b.threads[i]; !n.world.Idle(t) && !n.world.Ready(t) {
			run.Waits = append(run.Waits, n.wait(t, op, names))
			run.Waits[len(run.Waits)-1].InCycle = slices.Contains(b.cycle, t)
		}
	}
	for _, u := range b.tasks {
		run.Waits = append(run.Waits, n.taskWait(u, names))
		if u.Parked {
			run.Waits[len(run.Waits)-1].Why = whyBlocked(u.Call)
		}
	}
	return run, names
}

// finding tells the run so far, which ends in b.
func (n *narrator) finding(b *bug) result.Finding {
	run, names := n.runTo(b)
	f := result.Finding{Kind: b.kind, Steps: run.Steps, Cycle: run.Cycle, Waits: run.Waits, Output: run.Output}
	f.Needs, f.NeedSteps = n.needs(names)
	cycle := names.threadList(b.cycle)
	blame := innocenceAmong(f.Waits, mainOf(b.tasks, names))
	slices.SortStableFunc(f.Waits, func(a, b result.Wait) int { return cmp.Compare(blame(a), blame(b)) })
	if len(n.tasks()) > 0 {
		cycle = markCycle(f.Waits)
	}
	switch b.kind {
	case sched.Deadlock:
		f.Message, f.Location = deadlockSummary(f.Waits, cycle, blame)
		n.taskCause(&f, b, names)
		if run.Cycle > 0 {
			f.Message += ", while the program runs on"
		}
	case sched.NotLinearizable:
		f.Message, f.Location = n.callsSummary(names)
	case sched.Livelock:
		f.Message, f.Location = livelockSummary(run.Steps[len(run.Steps)-run.Cycle:])
		if len(cycle) > 0 {
			stuck, at := deadlockSummary(f.Waits, cycle, blame)
			f.Kind, f.Message, f.Location = sched.Deadlock, stuck+", so "+f.Message, at
		}
		n.taskCause(&f, b, names)
	default:
		f.Message, f.Location = clipped(b.failure.Message, maxMessage), run.Steps[len(run.Steps)-1].Location
		if e := n.sleeper; e != nil && (!n.idleClock || n.stall.longest > 0) {
			f.Needs = append(f.Needs, fmt.Sprintf("a sleep orders nothing: that of %s at %s:%d ends before %s has gone on",
				names.thread(e.thread, e.fiber), e.step.File, e.step.Line, names.threads[e.other]))
			f.NeedSteps = append(f.NeedSteps, n.numberOf(e))
		} else if e := n.earlyWaker; e != nil {
			f.Needs = append(f.Needs, fmt.Sprintf("a sleep orders nothing: that of %s at %s:%d ends while another task sleeps on",
				names.thread(e.thread, e.fiber), e.step.File, e.step.Line))
			f.NeedSteps = append(f.NeedSteps, n.numberOf(e))
		}
	}
	n.leadWithFaults(&f, names)
	if sentence, step, ok := n.stallNeed(names); ok {
		f.Needs, f.NeedSteps = slices.Insert(f.Needs, len(f.NeedSteps), sentence), append(f.NeedSteps, step)
	}
	f.Omitted, f.Needs = n.omitted, append(f.Needs, n.omissions()...)
	return f
}

// maxMessage is the most characters that are shown of the message of a failure.
const maxMessage = 4096

// blockedAt describes the operation that t cannot take, and notes what it mentions.
func (n *narrator) blockedAt(t sched.ThreadID) vm.Operation {
	op := n.world.Describe(t)
	n.thread(t).looks = 0
	n.look(t)
	n.findPaths(t, op)
	n.mention(op.Object)
	n.mention(op.Lock)
	return op
}

func (n *narrator) wait(t sched.ThreadID, op vm.Operation, names *names) result.Wait {
	w := result.Wait{
		Thread: names.thread(t, op.Fiber), Op: callName(op), Object: names.objects[op.Object.Serial],
		Location: n.locate(t, op.Span), Holds: n.holds(t, op.Fiber, names), Why: whyBlocked(op.Call),
	}
	others := n.world.WaitsFor(t)
	if w.For = n.holders(others, cmp.Or(op.Lock, op.Object), math.MaxUint32, names); w.For == nil {
		w.For = names.threadList(others)
	}
	switch {
	case op.Op == sched.Join:
		w.Object = names.threads[op.Thread]
	case op.Op == sched.Wake && !n.world.Sleeps(t):
		w.Op, w.Object = "lock", names.objects[op.Lock.Serial]
	case op.Op == sched.Action && op.Object.Serial == 0:
		w.Object = selectName
	}
	return w
}

// holds returns the locks of one of t's tasks, or of t itself if fiber is empty.
func (n *narrator) holds(t sched.ThreadID, fiber string, names *names) (list []result.Hold) {
	states := n.world.Guarded(t)
	for _, h := range n.thread(t).holds {
		if h.Fiber == fiber {
			list = append(list, result.Hold{Object: names.objects[h.Serial], Location: h.since, State: n.mask(states[h.Serial])})
		}
	}
	return list
}

// deadlockSummary returns one line on a deadlock, and the place to look at first.
func deadlockSummary(waits []result.Wait, cycle []string, blame func(result.Wait) innocence) (string, result.Location) {
	if len(cycle) > 0 {
		inCycle := slices.DeleteFunc(slices.Clone(waits), func(w result.Wait) bool { return !w.InCycle })
		at := inCycle[max(slices.IndexFunc(inCycle, isRoot), 0)].Location
		switch len(cycle) {
		case 1:
			return cycle[0] + " waits for itself in " + waitCall(inCycle[0]), at
		case 2:
			return series(cycle) + " wait for each other", at
		}
		return series(cycle) + " wait for each other in a cycle", at
	}
	// The others only wait for these.
	roots := slices.DeleteFunc(slices.Clone(waits), func(w result.Wait) bool { return len(w.For) > 0 })
	if len(roots) == 0 {
		roots = waits
	}
	if idle := slices.IndexFunc(roots, func(w result.Wait) bool { return blame(w) > max(receiving, blame(roots[0])) }); idle > 0 {
		roots = roots[:idle]
	}
	var calls []string
	callers := map[string][]string{}
	for _, w := range roots {
		call := waitCall(w)
		if callers[call] == nil {
			calls = append(calls, call)
		}
		callers[call] = append(callers[call], w.Thread)
	}
	for i, call := range calls {
		if who := callers[call]; i == 0 {
			calls[i] = series(who) + " " + verb(who, "waits", "wait") + " for ever in " + call
		} else {
			calls[i] = series(who) + " in " + call
		}
	}
	if len(calls) > maxListed {
		calls = append(calls[:maxListed-1], "others elsewhere")
	}
	summary := strings.Join(calls, ", ")
	if roots[0].Why != "" && len(calls) == 1 {
		summary += ": " + roots[0].Why
	}
	return summary, roots[0].Location
}

func isRoot(w result.Wait) bool { return w.Op != "join" }

func waitCall(w result.Wait) string {
	if w.Object == "" {
		return w.Op + "()"
	}
	return w.Object + "." + w.Op + "()"
}

func livelockSummary(cycle []result.Step) (string, result.Location) {
	var threads []string
	seen := map[string]bool{}
	at := cycle[0].Location
	for _, s := range slices.Backward(cycle) {
		if s.Object != "" && s.Op != "unlock" {
			at = s.Location
		}
	}
	for _, s := range cycle {
		if !seen[s.Thread] && s.Thread != clockName {
			seen[s.Thread], threads = true, append(threads, s.Thread)
		}
	}
	return series(threads) + " " + verb(threads, "loops", "loop") + " for ever, and the program can never end", at
}

// needs says which of a run's steps went in a way that people do not expect.
func (n *narrator) needs(names *names) (sentences []string, steps []int) {
	for _, e := range withRemarks(slices.Clone(n.remarked), n.entries) {
		at := remarkOf(&e)
		who, object := names.thread(e.thread, e.fiber), names.objects[e.object]
		where := fmt.Sprintf(" at %s:%d", at.File, at.Line)
		var sentence string
		switch {
		case at.remark == remarkCancelled || at.remark == remarkNoticed:
			sentence = taskNeed(&e, who, object, where)
		case at.remark == remarkLateCancel:
			sentence = "a cancel does not take back what was sent: " + who + " has been cancelled, but still receives from " + object + where
		case at.remark == remarkShort:
			sentence = "this needs a short read: " + who + " gets only " + e.step.Result + where + ", although more has been sent"
		case at.remark == remarkSpurious:
			sentence = "this needs a spurious wakeup: " + who + " wakes from " + object + where +
				" although no thread notified it, so a wait must be in a loop that tests its condition"
		case at.remark == remarkTimeout && n.idleClock && n.stall.longest == 0:
			sentence = "this needs a timeout: the time of " + who + " runs out" + where + ", when no other thread can run"
		case at.remark == remarkTimeout:
			sentence = "this needs a timeout: the time of " + who + " runs out" + where
		case e.step.Result == "":
			sentence = "this needs a reordered write: the store of " + who + " to " + object + where +
				" takes effect before the store of " + e.newest + ", which it has not seen; release/acquire atomics allow that"
		default:
			sentence = "this needs a stale read: " + who + " reads " + e.read + " from " + object + where +
				" after " + e.newest + " was stored; release/acquire atomics allow that"
		}
		sentences, steps = append(sentences, n.mask(sentence)), append(steps, n.numberOf(&e))
	}
	return sentences, steps
}

// numberOf returns the number of a step in the listing, or 0.
func (n *narrator) numberOf(e *entry) int {
	return slices.IndexFunc(n.entries, func(listed entry) bool { return listed.kernel == e.kernel }) + 1
}

// maxListed is the most names in one sentence.
const maxListed = 4

// series joins names as in "a, b and c".
func series(names []string) string {
	if len(names) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxListed-1], ", "), len(names)-maxListed+1)
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

func verb(subjects []string, singular, plural string) string {
	if len(subjects) == 1 {
		return singular
	}
	return plural
}
