package trace

import (
	"pepcheck/reports/result"
	"pepcheck/sched"
)

// A thread that fails just after it has received a message has mostly failed on that message, or on
// what another did with one. No change of order need show that, as it may be wrong in any nearby run.

// mostSinceInput is how many steps a thread may take between a message and a step that is put down to it.
const mostSinceInput = 4

// inputCauses tells of the message that a thread receives just before it fails. If it fails on
// an object that another thread has used, they also tell of the message that led that one there.
func (n *narrator) inputCauses(f *result.Finding) (causes []result.Cause) {
	if f.Kind != sched.Assertion && f.Kind != sched.Panic || n.omitted > 0 {
		return nil
	}
	tell := func(at int, what string) {
		if received := n.inputBefore(at); received >= 0 {
			if sent := n.sending(received); sent >= 0 && !n.entries[sent].isPeer(&n.entries[at]) {
				message := f.Steps[at].Thread + " " + what + " just after it receives this from " + f.Steps[sent].Thread
				causes = append(causes, result.Cause{Kind: result.ByInput, Message: message, Steps: []result.CauseStep{causeStep(f, sent), causeStep(f, received)}})
			}
		}
	}
	end := len(n.entries) - 1
	failing := &n.entries[end]
	if last := n.find(end-1, -1, failing.isPeer); last >= 0 && n.entries[last].object != 0 && n.entries[last].growth == 0 {
		rival := n.find(last, -1, func(e *entry) bool { return e.object == n.entries[last].object && !e.step.Frees && !e.isPeer(failing) })
		if rival >= 0 {
			tell(rival, "uses "+f.Steps[rival].Object)
		}
	}
	tell(end, "fails")
	return causes
}

// inputBefore returns the entry in which the thread or task of another has just received a message, or -1.
func (n *narrator) inputBefore(at int) int {
	for range mostSinceInput {
		if at = n.find(at-1, -1, n.entries[at].isPeer); at < 0 || n.entries[at].growth < 0 {
			return at
		}
	}
	return -1
}

// sending returns the entry that sends what another receives, or -1. A channel keeps their order.
func (n *narrator) sending(received int) int {
	var queue []int
	for i, e := range n.entries[:received] {
		switch {
		case e.object != n.entries[received].object:
		case e.growth > 0:
			queue = append(queue, i)
		case e.growth < 0:
			queue = queue[min(1, len(queue)):]
		}
	}
	if len(queue) == 0 {
		return -1
	}
	return queue[0]
}
