package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// This file tells the faults that the library injects (async/faults.pep).

// faultWords gives, by the library's name for a fault, the call that it strikes, what
// its step shows, and the end of a sentence that starts "the CALL at FILE:LINE".
var faultWords = map[string]struct{ call, result, sentence string }{
	"connect_refused":     {"connect", "refused", "is refused"},
	"connect_unanswered":  {"connect", "no answer", "gets no answer, and times out"},
	"accept_fails":        {"accept", "too many open files", "fails with too many open files"},
	"read_reset":          {"read", "reset", "finds its connection reset"},
	"read_lost":           {"read", "reset, bytes lost", "finds its connection reset, and the bytes on their way are lost"},
	"wait_reset":          {"read", "reset while it waits", "has its connection reset while it waits"},
	"write_reset":         {"write", "reset", "finds its connection reset"},
	"write_lost":          {"write", "lost, then reset", "succeeds, but its bytes are lost in a reset"},
	"write_cut":           {"write", "half lost, then reset", "succeeds, but the second half of its bytes is lost in a reset"},
	"write_short":         {"write", "short", "sends only half of its bytes"},
	"small_buffers":       {"write", "small buffers", "finds that its connection holds only 4 KiB each way"},
	"silent_for_ever":     {"close", "silent for ever", "never arrives: its connection goes silent for ever"},
	"silent_briefly":      {"close", "silent for a while", "arrives late: its connection goes silent for a while"},
	"silent_for_a_second": {"close", "silent for a second", "arrives late: its connection goes silent for a second"},
	"silent_for_a_minute": {"close", "silent for a minute", "arrives late: its connection goes silent for a minute"},
	"open_fails":          {"open", "too many open files", "fails with too many open files"},
	"disk_full":           {"write", "disk full", "finds the disk full"},
	"disk_fills":          {"write", "disk full after half", "fills the disk after half of its bytes, and fails"},
	"sync_fails":          {"sync", "I/O error", "fails with an I/O error"},
	"rename_fails":        {"rename", "disk full", "finds the disk full"},
}

// A faultStory is what a narrator knows of a run's faults.
type faultStory struct {
	faults  []injected
	waiting map[sched.ThreadID][]vm.Task // each worker's tasks, when it last chose a fault
}

// An injected is a fault's step, with a sentence that follows the name of its task if it is a cancel.
type injected struct {
	entry
	sentence string
	cancel   bool
}

// phraseFault is phrase for the steps that choose a fault or carry it out, and tells whether this was one.
func (n *narrator) phraseFault(e *entry, step sched.Step, op *vm.Operation, event vm.Event) (shown, known bool) {
	if op.Within == nil || !op.Within.Library {
		return false, false
	}
	switch op.Within.Short {
	case "_pick_fault":
		if step.Choice != 0 {
			if n.waiting == nil {
				n.waiting = map[sched.ThreadID][]vm.Task{}
			}
			n.waiting[e.thread] = n.world.Tasks(e.thread)
		}
	case "_spend_fault":
		if op.Object = (vm.Object{}); event.Fault != "" {
			n.tellFault(e, op, event)
			return true, true
		}
	case "_reset":
		e.step.Op = "reset"
		return true, true
	case "_end_silence":
		e.step.Op, e.step.Result = "heal", "all arrives"
		return true, true
	case "_was_injected", "_silence", "_shrink_buffers", "_outlast_silence", "_fault_before_sending":
	default:
		return false, false
	}
	return false, true
}

func (n *narrator) tellFault(e *entry, op *vm.Operation, event vm.Event) {
	s, fault := &e.step, injected{cancel: event.Victim != 0}
	if fault.cancel {
		tasks, number := n.waiting[e.thread], "#"+strconv.Itoa(event.Victim)
		victim := task{e.thread, tasks[slices.IndexFunc(tasks, func(t vm.Task) bool { return strings.HasSuffix(t.Name, number) })]}
		e.fiber, s.Location = victim.Name, n.locate(e.thread, victim.Span)
		s.Op, s.Result, fault.sentence = "start", "cancelled", "is cancelled before it starts"
		if victim.Call != nil {
			s.Op = parkedCall(victim)
			fault.sentence = fmt.Sprintf("is cancelled in the %s at %s:%d", s.Op, s.File, s.Line)
		}
	} else {
		words := faultWords[event.Fault]
		if s.Op, s.Result = words.call, words.result; (s.Op == "read" || s.Op == "close") && writes(op) {
			s.Op = "write"
		}
		fault.sentence = fmt.Sprintf("the %s at %s:%d %s", s.Op, s.File, s.Line, words.sentence)
	}
	s.Op, s.Value = "fault", s.Op
	fault.entry = *e
	n.faults = append(n.faults, fault)
}

// writes tells whether a fault that can strike several calls on a connection has struck a write.
func writes(op *vm.Operation) bool {
	return op.Call != nil && (strings.HasPrefix(op.Call.Short, "write") || strings.HasPrefix(op.Call.Short, "print"))
}

// leadWithFaults puts the run's faults before all else that a finding needs.
func (n *narrator) leadWithFaults(f *result.Finding, names *names) {
	var needs []string
	var steps []int
	for _, fault := range n.faults {
		sentence := fault.sentence
		if fault.cancel {
			sentence = names.thread(fault.thread, fault.fiber) + " " + sentence
		}
		f.Faults = append(f.Faults, sentence)
		needs, steps = append(needs, "this needs a fault: "+sentence), append(steps, n.numberOf(&fault.entry))
	}
	f.Needs, f.NeedSteps = append(needs, f.Needs...), append(steps, f.NeedSteps...)
}
