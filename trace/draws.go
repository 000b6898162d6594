package trace

import (
	"strconv"

	"pepcheck/sched"
	"pepcheck/sched/vm"
)

// phraseChoice is phrase for a Choose. Those of the library's prelude/draws.pep get the
// words of the call that they are for.
func phraseChoice(e *entry, step sched.Step, op vm.Operation, event vm.Event) bool {
	s := &e.step
	if op.Within.Short != "_draw" {
		s.Result = strconv.Itoa(int(step.Choice))
		return true
	}
	switch event.Value {
	case `"layout"`:
		s.Op, s.Result = "place objects", "layout "+strconv.Itoa(int(step.Choice))
	case `"order"`:
		s.Op, s.Result = "iterate", "order "+strconv.Itoa(int(step.Choice))
	case `"hook"`:
		s.Op, s.Result = "panic hook", "cut short"
	default:
		s.Result = event.Value
		return true
	}
	return step.Choice != 0
}
