package reports

import (
	"encoding/xml"
	"io"
	"strconv"

	"github.com/jstemmer/go-junit-report/v2/junit"

	"pepcheck/reports/result"
)

// writeJUnit gives each test a test case. A bug is a failure. A test that was
// rejected or is inconclusive is an error: a CI server must not show it green.
func writeJUnit(w io.Writer, s *result.Suite) error {
	suite := junit.Testsuite{Name: "pepcheck", Time: seconds(s.Seconds)}
	if len(s.Diagnostics) > 0 {
		suite.AddTestcase(testcase(&result.Test{Name: "compile", Report: result.Diagnosed(s.Diagnostics)}))
	}
	for _, t := range casesOf(s) {
		suite.AddTestcase(testcase(&t))
	}
	suites := junit.Testsuites{Time: suite.Time}
	suites.AddSuite(suite)
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	return suites.WriteXML(w)
}

func testcase(t *result.Test) junit.Testcase {
	r := &t.Report
	c := junit.Testcase{Name: Visible(t.Name), Classname: Visible(t.File), Time: seconds(r.Stats.Seconds)}
	if c.Classname == "" {
		c.Classname = "pepcheck"
	}
	// The text view holds only characters that XML allows; CDATA cannot escape the others.
	text := asText(func(p *printer) { p.report(r) })
	answer, detail := verdictLine(r)
	problem := &junit.Result{Message: Visible(answer + ": " + detail), Type: string(r.Verdict), Data: text}
	switch {
	case toneOf(r.Verdict).passes:
		c.SystemOut = &junit.Output{Data: text}
	case r.Verdict == result.Bug:
		c.Failure = problem
		if len(r.Findings) > 0 {
			problem.Type = string(r.Findings[0].Kind)
		}
	default:
		c.Error = problem
	}
	return c
}

func seconds(s float64) string { return strconv.FormatFloat(s, 'f', 3, 64) }
