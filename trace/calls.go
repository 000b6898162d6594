package trace

import (
	"fmt"
	"slices"
	"strings"

	"pepcheck/linearize/monitor"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// monitorOf returns the monitor of a program that logs its calls, or else nil.
func monitorOf(program *vm.Program, options vm.Options) (*monitor.Monitor, error) {
	if program.Source.Log == nil {
		return nil, nil
	}
	return monitor.New(program.Source, options)
}

// illegal reports whether the calls so far are known not to be linearizable.
func illegal(m *monitor.Monitor, w *vm.World) bool {
	if m == nil {
		return false
	}
	found, _ := m.Illegal(m.Follow(w.Log()))
	return found
}

// excused reports whether the open calls are right to wait for ever.
func (x *witness) excused() bool {
	if x.monitor == nil {
		return false
	}
	fine, _ := x.monitor.Excuses(x.monitor.Follow(x.world.Log()))
	return fine
}

// phraseCall words the step just taken, if it has logged a line.
func (n *narrator) phraseCall(e *entry) (shown, known bool) {
	log := n.world.Log()
	if n.lines == len(log) {
		return false, false
	}
	n.lines++
	c := n.calls.Add(n.world.Program().Source.Log, log[len(log)-1])
	if c == nil {
		return false, true
	}
	e.step.Op, e.step.Object, e.step.Value = "enter", c.Entry.Name, c.Arguments
	if c.Returned {
		e.step.Op, e.step.Result = "return", c.Result
		if n.culprit == nil && illegal(n.monitor, n.world) {
			n.culprit = c
		}
	}
	return true, true
}

// maxCalls is the most calls that a finding lists.
const maxCalls = 12

// callsSummary returns one line on calls that are not linearizable, and the
// method that gave the first result which no order explains.
func (n *narrator) callsSummary(names *names) (string, result.Location) {
	log := n.world.Program().Source.Log
	calls := slices.DeleteFunc(slices.Clone(n.calls), func(c *monitor.Call) bool { return c.Object != n.culprit.Object })
	var threads []sched.ThreadID
	lists := map[sched.ThreadID][]string{}
	for _, c := range calls[max(0, len(calls)-maxCalls):] {
		if lists[c.Thread] == nil {
			threads = append(threads, c.Thread)
		}
		lists[c.Thread] = append(lists[c.Thread], c.String())
	}
	var parts []string
	if len(calls) > maxCalls {
		parts = append(parts, fmt.Sprintf("%d earlier calls", len(calls)-maxCalls))
	}
	for _, t := range slices.Sorted(slices.Values(threads)) {
		parts = append(parts, names.threads[t]+": "+strings.Join(lists[t], ", "))
	}
	specification := n.culprit.Entry.Owner.Name + ", run one call at a time,"
	if log.Model != "" {
		specification = "a " + log.Model
	}
	message := fmt.Sprintf("in no order of these calls does %s give %s (%s)", specification, n.culprit, strings.Join(parts, "; "))
	return message, location(n.culprit.Entry.Span)
}
