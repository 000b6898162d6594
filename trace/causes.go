package trace

import (
	"cmp"
	"context"
	"slices"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// This file tells what compare has found in the terms of the failing run's listing.

// Causes says how a run that ends in a bug differs from the nearest runs that pass. Its
// steps have the numbers that Explain gives them. It works within a counted budget, so
// the result depends only on the arguments, unless ctx ends first. It is nil for a very
// long run, and if no run nearby passes.
func Causes(ctx context.Context, program *vm.Program, options vm.Options, run sched.Run) []result.Cause {
	turns, passing := compare(ctx, program, options, run)
	if passing == nil {
		return nil
	}
	n, f, err := explain(MostListed, program, options, run)
	if err != nil {
		return nil
	}
	causes := append(n.inputCauses(&f), n.turnCauses(options, turns, run.Steps, &f)...)
	if lines := n.frequentLines(ctx, options, run.Steps, passing, &f); lines != nil {
		at := len(causes)
		if f.Waits != nil { // what leaves a thread waiting is mostly code that drops something, long before
			at = 0
		}
		causes = slices.Insert(causes, at, result.Cause{Kind: result.ByLines, Message: "the failing run comes to these lines more often than runs that pass", Steps: lines})
	}
	return causes
}

// turnCauses tells the few turns that say most.
func (n *narrator) turnCauses(options vm.Options, turns []turn, failing []sched.Step, f *result.Finding) (causes []result.Cause) {
	type site struct {
		result.CauseKind
		result.Location
	}
	var vague []result.Cause
	longest, delay := 0, 0 // how many of the causes follow that with the longest delay
	seen := map[site]bool{}
	for _, t := range slices.Backward(turns) { // of those at one place, the last is nearest to the bug
		cause, plain := n.choiceCause(t, failing[t.at], f)
		if t.ahead != sched.NoThread {
			cause, plain = n.orderCause(options, t, failing, f)
		}
		if cause.Steps == nil {
			continue
		}
		if at := (site{cause.Kind, cause.Steps[len(cause.Steps)-1].Location}); !plain {
			vague = append(vague, cause)
		} else if !seen[at] {
			if t.delay > delay {
				longest, delay = len(causes), t.delay
			}
			seen[at], causes = true, slices.Insert(causes, 0, cause)
		}
	}
	if causes == nil {
		return vague[:min(1, len(vague))]
	} else if len(causes) > mostTurns { // the first or the longest delay begins the trouble, and the last make it final
		if longest >= mostTurns-1 {
			causes[0] = causes[len(causes)-1-longest]
		}
		causes = slices.Delete(causes, 1, len(causes)-mostTurns+1)
	}
	return causes
}

// entryFrom returns the index of the first entry whose step is this kernel step or a later one.
func (n *narrator) entryFrom(kernel int) int {
	i, _ := slices.BinarySearchFunc(n.entries, kernel, func(e entry, kernel int) int { return e.kernel - kernel })
	return i
}

// find returns the index of the first entry that matches, from one on in a direction; or -1.
func (n *narrator) find(from, direction int, matches func(*entry) bool) int {
	for i := from; 0 <= i && i < len(n.entries); i += direction {
		if matches(&n.entries[i]) {
			return i
		}
	}
	return -1
}

func causeStep(f *result.Finding, i int) result.CauseStep {
	s := result.CauseStep{Number: i + 1, Step: f.Steps[i]}
	s.State, s.Guarded = "", nil
	return s
}

// choiceCause tells of a step that does not go the usual way. It is plain if the user's code can see the difference there.
func (n *narrator) choiceCause(t turn, step sched.Step, f *result.Finding) (cause result.Cause, plain bool) {
	own := func(e *entry) bool { return e.thread == step.Thread }
	from := n.entryFrom(t.at)
	i := n.find(from, 1, own)
	if i < 0 || n.entries[i].kernel != t.at { // the runtime's choice may be a remark on the step before
		if before := n.find(from-1, -1, own); before >= 0 && (i < 0 || f.Steps[before].Remark == remarkSpurious) {
			i = before
		}
	}
	if i < 0 {
		return cause, false
	}
	s := causeStep(f, i)
	what := map[string]string{
		remarkTimeout: "times out", remarkStale: "does not see the latest value", remarkSpurious: "wakes although nothing notified it",
		remarkShort: "reads only part of what was sent", remarkCancelled: "is cancelled while it waits",
		remarkLateCancel: "is handed a value, but runs only after it is cancelled",
		remarkNoticed:    "notices work from outside early",
	}[s.Remark]
	switch {
	case what != "":
	case s.Op == "fault" || s.Remark != "":
		what = "meets a fault"
	case step.Op == sched.Tick:
		what = "moves on here"
	case step.Op == sched.Sleep:
		what = "ends its sleep this early"
	case step.Op == sched.NotifyOne:
		what = "wakes one waiter and not another"
	case n.entries[i].kernel == t.at:
		what = "gets one of several possible results"
	default:
		return result.Cause{Kind: result.ByChoice, Message: s.Thread + " goes next, by a choice of the runtime", Steps: []result.CauseStep{s}}, false
	}
	return result.Cause{Kind: result.ByChoice, Message: s.Thread + " " + what, Steps: []result.CauseStep{s}}, true
}

// A detour is the start of a passing run, in which one thread has gone ahead.
type detour struct {
	*narrator
	stacks map[int][]source.Span // of that thread's steps near the change, by kernel step
	end    int                   // the last kernel step of the change
}

func (n *narrator) takeDetour(options vm.Options, t turn) (d detour, ok bool) {
	other, err := newNarrator(n.world.Program(), options)
	if err != nil {
		return d, false
	}
	d = detour{other, map[int][]source.Span{}, -1}
	recent := t.at
	for own := 0; recent > 0 && own < mostAhead; recent-- {
		if t.passing[recent-1].Thread == t.ahead {
			own++
		}
	}
	for i, step := range t.passing {
		if i == t.at+t.steps+mostAhead {
			break
		} else if i < t.at+t.steps && step.Thread == t.ahead && d.end >= i-1 || i < t.at {
			d.end = i
		}
		if i >= recent && step.Thread == t.ahead {
			d.stacks[i] = d.world.Stack(step.Thread)
		}
		if d.take(step) != nil {
			return d, false
		}
	}
	return d, true
}

// decisive returns the step of a detour whose place in the order matters most: one that
// another thread overtakes in the failing run, and not here. It prefers the last of the
// change, which was made as short as can be, and otherwise takes the first after it.
func (n *narrator) decisive(d detour, t turn) (late *entry) {
	from, start, end := n.entryFrom(t.at), d.entryFrom(t.at), d.entryFrom(d.end+1)
	inverted := func(i int) bool {
		e := &d.entries[i]
		if e.thread != t.ahead || e.step.Frees { // what matters of a section is its start
			return false
		}
		k, _ := n.overtaking(from, e, d.objects[e.object])
		return k >= 0 && !slices.ContainsFunc(d.entries[start:i], func(before entry) bool { return before.isLike(&n.entries[k]) })
	}
	for i := end - 1; i >= start && !t.alone; i-- {
		if inverted(i) {
			return &d.entries[i]
		}
	}
	for i := start; i < len(d.entries); i++ {
		if inverted(i) {
			return &d.entries[i]
		} else if late == nil && d.entries[i].thread == t.ahead {
			late = &d.entries[i]
		}
	}
	return late
}

// isLike reports whether two entries are the same call by the same thread or task.
func (e *entry) isLike(other *entry) bool {
	return e.isPeer(other) && e.step.Location == other.step.Location && e.step.Op == other.step.Op
}

// isPeer reports whether two entries are of the same thread or task.
func (e *entry) isPeer(other *entry) bool { return e.thread == other.thread && e.fiber == other.fiber }

// orderCause tells of a thread that is too late: its step before, the step that
// overtakes it, and the step that it takes first in the passing run. It is plain if
// the last two are on one object.
func (n *narrator) orderCause(options vm.Options, t turn, failing []sched.Step, f *result.Finding) (cause result.Cause, plain bool) {
	d, ok := n.takeDetour(options, t)
	from := n.entryFrom(t.at)
	if !ok || from == len(n.entries) {
		return cause, false
	}
	late := n.decisive(d, t)
	if late == nil {
		return cause, false
	}
	overtaker, own := n.overtaking(from, late, d.objects[late.object])
	if plain = overtaker >= 0; !plain {
		if overtaker = n.find(from, 1, func(e *entry) bool { return e.thread != t.ahead }); overtaker < 0 {
			return cause, false
		}
	}

	names := n.names()
	after := result.CauseStep{Step: result.Step{
		Thread: names.thread(t.ahead, late.fiber), Op: late.step.Op, Value: n.mask(late.step.Value), Location: late.step.Location,
		Object: cmp.Or(d.names().objects[late.object], late.step.Object),
	}}
	if plain {
		after.Object = names.objects[late.object]
	}
	if own >= 0 {
		after = causeStep(f, own)
	}
	cause = result.Cause{Kind: result.ByOrder, Steps: []result.CauseStep{causeStep(f, overtaker), after}}
	cause.Message = f.Steps[overtaker].Thread + " goes before " + after.Thread
	if i := n.opening(overtaker, late); i >= 0 && t.at > 0 && failing[t.at-1].Thread == t.ahead {
		before := causeStep(f, i)
		if kernel := n.entries[i].kernel; kernel < t.at {
			before.Caller, cause.Steps[1].Caller = parting(d.stacks[kernel], d.stacks[late.kernel])
		}
		cause.Message, cause.Steps = f.Steps[overtaker].Thread+" gets in between two steps of "+after.Thread, slices.Insert(cause.Steps, 0, before)
		if k := n.firstOvertaken(i, own, late); k >= 0 {
			cause.Steps = append(cause.Steps, causeStep(f, k))
			slices.SortFunc(cause.Steps, func(a, b result.CauseStep) int { return a.Number - b.Number })
		}
	}
	return cause, plain
}

// overtaking finds, from an entry on, where the failing run takes a step of a detour, and the first
// step before that in which another thread uses its object. Either may be -1. The two runs are
// the same up to the change, and so are the serials of the objects made by then.
func (n *narrator) overtaking(from int, late *entry, object vm.Object) (overtaker, own int) {
	own = n.find(from, 1, late.isLike)
	if late.object == 0 || n.objects[late.object].Made != object.Made {
		return -1, own
	}
	overtaker = n.find(from, 1, func(e *entry) bool {
		return e.thread != late.thread && (e.step.Op != "load" || late.step.Op != "load") && (!e.blind || !late.blind) && e.step.Result != "waits" &&
			(e.object == late.object || e.lock == late.object || late.lock != 0 && e.object == late.lock)
	})
	if own >= 0 && overtaker > own {
		return -1, own
	}
	return overtaker, own
}

// mostBack is how many of its steps before it was overtaken a thread may have let the other in.
const mostBack = 6

// opening returns the step with which a late thread lets its overtaker in: its last on an object
// that the other then uses. Failing that it is its last before the overtaker, or -1.
func (n *narrator) opening(overtaker int, late *entry) int {
	rival := &n.entries[overtaker]
	last := n.find(overtaker, -1, late.isPeer)
	for i, back := last, 0; i >= 0 && back < mostBack; i, back = n.find(i-1, -1, late.isPeer), back+1 {
		object := n.entries[i].object
		if object != 0 && slices.ContainsFunc(n.entries[i:overtaker+1], func(e entry) bool { return e.isPeer(rival) && e.object == object }) {
			return i
		}
	}
	return last
}

// firstOvertaken returns a late thread's first lock between two of its steps that
// another thread has had in the meantime, or -1. It too comes later than the code expects.
func (n *narrator) firstOvertaken(from, to int, late *entry) int {
	for i, left := from+1, mostBack; i < to && left > 0; i++ {
		if e := &n.entries[i]; e.isPeer(late) {
			if left--; e.step.Takes && slices.ContainsFunc(n.entries[from:i], func(other entry) bool { return !other.isPeer(e) && other.object == e.object }) {
				return i
			}
		}
	}
	return -1
}

// parting returns the outermost calls in which two stacks differ, unless one is the operation itself.
func parting(a, b []source.Span) (inA, inB *result.Location) {
	depth := 0
	for depth < min(len(a), len(b)) && a[depth] == b[depth] {
		depth++
	}
	call := func(stack []source.Span) *result.Location {
		if depth >= len(stack)-1 || depth >= min(len(a), len(b)) {
			return nil
		}
		return new(location(stack[depth]))
	}
	return call(a), call(b)
}
