package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pepcheck/reports/result"
)

// A tone is how every view presents a verdict.
type tone struct {
	passes bool   // its exit status is 0
	status string // as a suite's
	style  style
	class  string // on a page
}

func toneOf(v result.Verdict) tone {
	switch v {
	case result.Verified, result.Clean:
		return tone{true, "PASS", good, "good"}
	case result.Bounded:
		return tone{true, "PASS", good, "caution"}
	case result.Inconclusive:
		return tone{false, "INCONCLUSIVE", caution, "caution"}
	}
	return tone{false, "FAIL", bad, "bad"}
}

// headline returns the answer of a whole command, and the rest of the line that gives
// it. The answer of a suite is never that of one of its tests, however few there are.
func headline(s *result.Suite) (answer, detail string) {
	if s.Single {
		return verdictLine(&s.Tests[0].Report)
	}
	return string(s.Verdict), suiteSummary(s)
}

// verdictLine returns a report's answer, and the rest of the line that gives it.
func verdictLine(r *result.Report) (answer, detail string) {
	program := cmp.Or(r.Program, "the program")
	switch r.Verdict {
	case result.Verified:
		if r.Reason != "" {
			return "verified", r.Reason
		}
		return "verified", "no deadlock or failure in any schedule of " + program
	case result.Bounded:
		return "bounded", "no deadlock or failure in " + withinBound(r) + " of " + program + "; this is not a proof"
	case result.Bug:
		if len(r.Findings) == 1 {
			return kindName(r.Findings[0].Kind), r.Findings[0].Message
		}
		return count(len(r.Findings), "bug"), "found in " + program
	case result.Inconclusive:
		detail = cmp.Or(r.Reason, "no bug found, and no proof")
		if r.Bound != nil {
			detail += "; no run with " + deviations(r) + " fails"
		}
		return "inconclusive", detail
	case result.Clean:
		if r.Reason != "" {
			return "clean", r.Reason
		}
	}
	return string(r.Verdict), tally(r.Diagnostics)
}

func deviationCount(r *result.Report) string {
	if r.Brief && *r.Bound > 0 {
		return count(*r.Bound, "brief deviation")
	}
	return count(*r.Bound, "deviation")
}

func deviations(r *result.Report) string {
	if *r.Bound == 0 {
		return deviationCount(r)
	}
	return "up to " + deviationCount(r)
}

// withinBound names the runs that a bounded verdict is about.
func withinBound(r *result.Report) string {
	runs := "any run with " + deviations(r)
	if r.Samples > 0 {
		runs += ", or in " + count(r.Samples, "sampled run") + ","
	}
	return runs
}

// testLine returns the two columns of a test's line that depend on its verdict.
func testLine(r *result.Report) (status, answer string) {
	var reach []string
	if r.Bound != nil {
		reach = append(reach, deviationCount(r))
	}
	if r.Samples > 0 {
		reach = append(reach, count(r.Samples, "sample"))
	}
	if answer = string(r.Verdict); r.Verdict == result.Bug {
		answer, _ = verdictLine(r)
	} else if reach != nil {
		answer += ": " + strings.Join(reach, ", ")
	}
	switch {
	case toneOf(r.Verdict).passes:
		return "ok", answer
	case r.Verdict == result.Inconclusive:
		return "?", answer
	}
	return "FAIL", answer
}

func suiteSummary(s *result.Suite) string {
	counts := map[result.Verdict]int{}
	for i := range s.Tests {
		counts[s.Tests[i].Report.Verdict]++
	}
	var parts []string
	for _, v := range []result.Verdict{result.Verified, result.Bounded, result.Bug, result.Inconclusive, result.Rejected} {
		if counts[v] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[v], strings.Replace(string(v), "bug", "failed", 1)))
		}
	}
	summary := "no tests ran"
	if len(parts) > 0 {
		summary = strings.Join(parts, ", ") + " in " + duration(s.Seconds)
	}
	if len(s.Diagnostics) > 0 {
		summary += "; " + tally(s.Diagnostics)
	}
	if s.Reason != "" {
		summary += "; " + s.Reason
	}
	return summary
}

// testsOf returns a suite's tests, whose reports speak of the test and not of its file.
func testsOf(s *result.Suite) []result.Test {
	tests := slices.Clone(s.Tests)
	for i := range tests {
		if !s.Single {
			tests[i].Report.Program = "the test " + tests[i].Name
		}
	}
	return tests
}

// casesOf is testsOf for the formats that have no place for the verdict of the whole.
// What keeps that from following from the tests becomes one more.
func casesOf(s *result.Suite) []result.Test {
	if s.Reason == "" {
		return testsOf(s)
	}
	return append(testsOf(s), result.Test{Name: "all tests", Report: result.Report{Verdict: result.Inconclusive, Reason: s.Reason}})
}

func outcomesHeading(r *result.Report) string {
	if !r.Complete {
		return count(len(r.Outcomes), "outcome") + " so far"
	}
	return count(len(r.Outcomes), "outcome")
}

// assumptions returns all that a verdict rests on.
func assumptions(r *result.Report) []string {
	return withCollision(r.Assumptions, collision(r))
}

func collision(r *result.Report) float64 {
	if !toneOf(r.Verdict).passes {
		return 0
	}
	return r.Stats.Collision
}

func withCollision(list []string, chance float64) []string {
	if chance == 0 {
		return list
	}
	return append(slices.Clip(list), fmt.Sprintf("no two states share a fingerprint (the chance is under %.1e)", chance))
}

// anyAssumptions returns what any test of a suite has assumed.
func anyAssumptions(s *result.Suite) []string {
	list, chance, seen := []string{}, 0.0, map[string]bool{}
	for i := range s.Tests {
		chance += collision(&s.Tests[i].Report)
		for _, a := range s.Tests[i].Report.Assumptions {
			if !seen[a] {
				seen[a], list = true, append(list, a)
			}
		}
	}
	return withCollision(list, chance)
}

// sharedAssumptions returns what the tests that passed have assumed, all of them or all but a few.
func sharedAssumptions(s *result.Suite) (sections []section) {
	const heading, mostExceptions = "Assumed by each test that passed", 3
	passed := slices.DeleteFunc(slices.Clone(s.Tests), func(t result.Test) bool { return !toneOf(t.Report.Verdict).passes })
	sections, chance := []section{{Heading: heading}}, 0.0
	seen := map[string]bool{}
	for i := range passed {
		chance += collision(&passed[i].Report)
		for _, a := range passed[i].Report.Assumptions {
			if seen[a] {
				continue
			}
			seen[a] = true
			var exceptions []string
			for j := 0; j < len(passed) && len(exceptions) <= mostExceptions; j++ {
				if !slices.Contains(passed[j].Report.Assumptions, a) {
					exceptions = append(exceptions, passed[j].Name)
				}
			}
			title := heading
			if len(exceptions) > mostExceptions || 2*len(exceptions) >= len(passed) {
				continue
			} else if exceptions != nil {
				title = "Assumed by each but " + series(exceptions)
			}
			at := slices.IndexFunc(sections, func(s section) bool { return s.Heading == title })
			if at < 0 {
				at, sections = len(sections), append(sections, section{Heading: title})
			}
			sections[at].Items = append(sections[at].Items, a)
		}
	}
	sections[0].Items = withCollision(sections[0].Items, chance)
	return sections
}

// A summary is the verdict of a whole command, for the formats of other tools.
type summary struct {
	Verdict     result.Verdict `json:"verdict"`
	Headline    string         `json:"headline"`
	Assumptions []string       `json:"assumptions"`
}

func summaryOf(s *result.Suite) summary {
	answer, detail := headline(s)
	return summary{s.Verdict, answer + ": " + detail, anyAssumptions(s)}
}
