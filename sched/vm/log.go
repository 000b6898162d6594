package vm

import (
	"slices"

	"pepcheck/sched"
	"pepcheck/sched/ra"
)

// A callLog is what a World keeps of the lines that a watched program logs.
type callLog struct {
	lines   []sched.Logged
	returns []ra.Location // a mark for each, under release/acquire
	stale   bool          // an access has passed over a newer write
}

// fork returns a log that can grow apart from l.
func (l callLog) fork() callLog {
	return callLog{slices.Clip(l.lines), slices.Clone(l.returns), l.stale}
}

// Log returns the lines that the run has logged. Later steps do not change them.
func (w *World) Log() []sched.Logged { return w.log.lines }

func (w *World) logLine(stream sched.Stream, text string) {
	l, t := &w.log, w.number(w.m.Thread)
	line := sched.Logged{Thread: sched.ThreadID(w.objects[t].serial), Stream: stream, Text: text, Weak: l.stale}
	if stream == sched.CallStream {
		line.Seen = w.memory.Seen(t, l.returns)
	} else if stream == sched.ReturnStream && w.weak() && len(l.returns) < sched.MaxMarks {
		w.memory.Mark(t, w.locations)
		before := 0
		for _, earlier := range l.lines {
			if earlier.Stream == sched.ReturnStream && earlier.Thread <= line.Thread {
				before++
			}
		}
		l.returns = slices.Insert(l.returns, before, w.locations)
		w.locations++
	}
	l.lines = append(l.lines, line)
}
