package trace

import (
	"strings"

	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// This file tells the steps of the simulated disk and network. The library notes
// the bytes or the path of a call, which show in quotes, or else one bare word
// that says how the call went.

const remarkShort = "short"

// socketCalls gives the call that a loop over a socket stands for.
var socketCalls = map[string]string{"Lines.next": "read", "Chunks.next": "read", "Incoming.next": "accept"}

// phraseIO is phrase for the steps of module io, and tells whether this was one.
func phraseIO(e *entry, step sched.Step, op vm.Operation, event vm.Event) (shown, known bool) {
	if op.Within == nil || !op.Within.Library {
		return false, false
	}
	s, within := &e.step, op.Within.Short
	isData := strings.HasPrefix(event.Value, `"`)
	switch call, onDisk := strings.CutPrefix(within, "_disk_"); {
	case onDisk && call == "read":
		s.Op, s.Result = call, event.Value
	case onDisk:
		s.Op, s.Value = call, event.Value
	case within == "_attempt":
		s.Op = callName(op)
		if writes := strings.Contains(op.Within.Name, "_Writing"); writes && isData {
			s.Value = event.Value
		} else if event.Value != "nothing" {
			s.Result = event.Value
		} else if writes {
			return false, true // it sent nothing, and is made again
		}
		if event.TimedOut {
			s.Result, s.Remark = "", remarkTimeout
		}
	case within == "_short_read":
		s.Op, s.Result, s.Remark = "read", event.Value, remarkShort
		return step.Choice != 0, true
	case within == "_network_connect":
		s.Op, s.Result = callName(op), event.Value
	case within == "hang_up", within == "_network_unlisten":
		s.Op = "close"
	case within == "_release_port", within == "_unwrap", within == "_rouse":
		return false, true
	default:
		return false, false
	}
	return true, true
}
