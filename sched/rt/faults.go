package rt

import "pepcheck/sched"

// FaultLimit returns how many faults the run may have, or 0 if none is of these classes.
func (t *Thread) FaultLimit(classes int32) int32 {
	if t.actor == nil {
		return 0
	}
	return int32(t.actor.config.FaultLimit(sched.Faults(classes)))
}

// ChooseFault is Choose where any answer but 0 is a fault. OS threads never reach it.
func (t *Thread) ChooseFault(at *Site, n int32) int32 {
	choice := t.actor.begin(operation{Op: sched.Choose, At: at, options: n, fault: true})
	t.actor.end()
	return choice
}
