package reports

import (
	"cmp"

	"pepcheck/reports/result"
)

// lockOf returns the object that a step takes or frees.
func lockOf(s *result.Step) string { return cmp.Or(s.Lock, s.Object) }

// These give the debugger the words that reports use. Their results are not yet Visible.

// StepText says what a step did, as in "jobs.receive() -> 3".
func StepText(s *result.Step) string { return action(s) + remark(s) }

// Headline returns a finding's line of verdict.
func Headline(f *result.Finding) string { return kindName(f.Kind) + ": " + f.Message }

// WaitText says where a blocked thread is, and who keeps it there.
func WaitText(w *result.Wait) string { return waiting(w) }

// HoldText says which lock is held, and since where.
func HoldText(h result.Hold) string { return holding(h) }
