package trace

import (
	"cmp"
	"strconv"
	"strings"

	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// This file is all that the package knows of how the library is written: which
// of its functions hold kernel operations, and what each means to its caller.

const (
	remarkStale    = "stale"
	remarkSpurious = "spurious"
	remarkTimeout  = "timeout"
)

// selectName stands for a Select, which is no kernel object and has no label.
const selectName = "select"

// maxPrinted is the most characters of a print that its step shows.
const maxPrinted = 60

// callName returns the library call that an operation is part of.
func callName(op vm.Operation) string {
	call := ""
	if op.Call != nil {
		call = cmp.Or(socketCalls[op.Call.Name], op.Call.Short)
	}
	switch op.Op {
	case sched.Unlock, sched.Spawn, sched.Finish, sched.Exit, sched.Fail, sched.Spin, sched.Release:
		return op.Op.String()
	case sched.Action:
		switch within := op.Within.Short; {
		case within == "_end_read", within == "_end_write":
			return "unlock"
		case within == "_try_gate" && call != "try_lock":
			return "lock"
		case within == "_publish":
			return "finish"
		case within == "release":
			return within
		case within == "_take" && call == "next":
			return "receive"
		}
	}
	if call == "" || call == "construct" {
		return op.Op.String()
	}
	return call
}

// parkedCall is callName for a task that is parked.
func parkedCall(u task) string {
	switch call := cmp.Or(socketCalls[u.Call.Name], u.Call.Short); {
	case u.Holders&ir.MarkPassed != 0:
		return "lock"
	case call == "next":
		return "receive"
	default:
		return call
	}
}

func isConditionWait(call string) bool { return strings.HasPrefix(call, "Condition<") }

// phrase fills in what a step did, and reports whether it is worth showing. The
// library's own bookkeeping is not, nor all but the telling step of a call.
func phrase(e *entry, step sched.Step, op vm.Operation, event vm.Event) bool {
	s := &e.step
	s.Op, s.State = callName(op), event.State
	if event.TimedOut && step.Op != sched.Sleep {
		s.Remark = remarkTimeout
	} else if vm.IsSpurious(step) {
		s.Remark = remarkSpurious
	}
	switch step.Op {
	case sched.Load, sched.Store, sched.Update, sched.CompareExchange:
		return phraseAtomic(e, step.Op, op, event)
	case sched.Action:
		return phraseAction(e, op, event)
	case sched.Lock:
		if op.Call != nil && isConditionWait(op.Call.Name) {
			s.Op = "lock"
		} else if s.Op == "try_lock" {
			s.Result = "true"
		}
	case sched.TryLock:
		s.Result = strconv.FormatBool(s.Takes)
	case sched.Wake, sched.Rouse:
		s.Op = "wake"
	case sched.Print:
		s.Value = strconv.Quote(clipped(strings.TrimSuffix(event.Value, "\n"), maxPrinted))
	case sched.Choose:
		return phraseChoice(e, step, op, event)
	case sched.Release:
		return false
	}
	return true
}

func phraseAtomic(e *entry, kind sched.Op, op vm.Operation, event vm.Event) bool {
	s := &e.step
	s.Value, s.Result, e.read, e.newest = event.Value, event.Result, event.Result, event.Newest
	if event.Newest != "" && (kind == sched.Store || event.Newest != event.Result) {
		s.Remark = remarkStale
	}
	switch {
	case kind == sched.CompareExchange && event.Failed:
		s.Value, s.Result = event.Operand, "false, found "+event.Result
	case kind == sched.CompareExchange:
		s.Value, s.Result = event.Operand, "true"
	case kind == sched.Update:
		s.Value = event.Operand
	}
	// A Thread has flags of its own, for join and is_finished.
	return s.Remark != "" || op.Call != nil && s.Op != "join" && s.Op != "spawn" && op.Span.IsValid()
}

func phraseAction(e *entry, op vm.Operation, event vm.Event) bool {
	s := &e.step
	// Of a Select that waits, only a look that ends the wait is shown.
	selecting, trying := s.Op == "wait" || s.Op == "wait_for", s.Op == "try_wait"
	if event.GaveUp == "Cancelled" && event.Growth == 0 && !event.Closed {
		s.Remark = remarkCancelled
	}
	if event.Value != "" && (op.Within.Short == "_put" || op.Within.Short == "_take") {
		e.growth = event.Growth
	}
	switch op.Within.Short {
	case "_put":
		s.Value = event.Value
		if selecting {
			s.Op = "send"
		} else if trying {
			s.Op = "try_send"
		}
		if event.Growth == 0 || s.Op == "try_send" {
			s.Result = strconv.FormatBool(event.Growth != 0)
		}
		if s.Op == "send" && op.Fiber != "" && event.Growth == 0 && event.GaveUp == "" && !event.Closed {
			s.Result = "waits"
		}
		return !selecting || event.Growth != 0
	case "_take":
		if s.Op == "try_acquire" {
			s.Result = strconv.FormatBool(event.Growth != 0)
			break
		}
		if s.Result = event.Value; event.Growth == 0 {
			s.Result = "empty"
			if event.Closed {
				s.Result = "closed"
			}
		}
		if selecting {
			s.Op = "receive"
			return event.Growth != 0 || event.Closed
		} else if trying {
			s.Op = "try_receive"
		}
	case "_watch":
		s.Object = selectName
		return event.TimedOut
	case "is_closed":
		s.Result = strconv.FormatBool(event.Closed)
	case "_outlast":
		s.Op = "wake"
	case "_begin_read", "_begin_write", "_claim_write":
		if strings.HasPrefix(s.Op, "try_") {
			s.Result = strconv.FormatBool(s.Takes)
		} else if !s.Takes {
			s.Result = "waits" // and from here on keeps new readers out
		}
	}
	return true
}
