package sched

// A Situation is all that decides whether a thread's next operation is enabled. Each back
// end fills in what applies to the operation, and the rule is here.
type Situation struct {
	Held   bool // its lock is held, the thread that it joins has not finished, or its action would await
	Asleep bool // it waits on a condition, and has not been notified
	Due    bool // its timer can fire
	Steady bool // nothing wakes it spuriously: see Config.NoSpurious
}

// Enables reports whether the operation can be taken, other than as a spurious wakeup.
func (s Situation) Enables(op Op) bool {
	switch op {
	case Lock, Join:
		return !s.Held
	case Action:
		return !s.Held || s.Due
	case Wake:
		return !s.Held && !s.Asleep
	case Rouse:
		return !s.Asleep || s.Due
	case Sleep:
		return s.Due
	}
	return true
}

// Choice returns the choice with which a Wake or Rouse is enabled; 0 for the others.
func (s Situation) Choice(op Op) int32 {
	if op == Rouse && s.Asleep {
		return TimedOut
	}
	return Notified
}

// WakesSpuriously reports whether the operation can be taken with the choice Spurious.
func (s Situation) WakesSpuriously(op Op) bool {
	return (op == Wake || op == Rouse) && s.Asleep && !s.Held && !s.Steady
}
