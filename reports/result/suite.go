package result

import "pepcheck/internal/source"

// A Suite is the result of the test command.
type Suite struct {
	Verdict     Verdict
	Diagnostics []source.Diagnostic // those that belong to no one test, such as compile errors
	Tests       []Test
	Coverage    Coverage // of all the tests
	Reason      string   // why the tests are not all that the verdict needs
	Shard       *Shard
	Seconds     float64

	// Single says that the one test stands for the report of another command, and has its verdict.
	Single bool
}

// A Test is the exploration of one [Test] function.
type Test struct {
	Name string
	Location
	Report Report
}

// Worst returns the verdict of a whole whose parts have verdicts a and b.
func Worst(a, b Verdict) Verdict {
	for _, v := range []Verdict{Rejected, Bug, Inconclusive, Bounded, Verified} {
		if a == v || b == v {
			return v
		}
	}
	return a
}

// Diagnosed returns the report of a program that was only compiled.
func Diagnosed(diagnostics []source.Diagnostic) Report {
	if source.HasErrors(diagnostics) {
		return Report{Verdict: Rejected, Diagnostics: diagnostics}
	}
	return Report{Verdict: Clean, Diagnostics: diagnostics}
}
