package linearize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"pepcheck/reports/result"
	"pepcheck/sched"
)

// maxSteps bounds the calls that a finding lists.
const maxSteps = 40

// Report presents the outcome of checking h.
func (out Outcome) Report(h *History) result.Report {
	report := result.Report{Verdict: result.Verified, Complete: len(out.Undecided) == 0 && h.cutShort == "", Assumptions: h.assumptions}
	report.Stats.Transitions = out.Steps
	if h.File != nil {
		report.Program = h.File.Path
	}
	if report.Complete {
		report.Reason = "the history is linearizable"
		report.Covered = []string{fmt.Sprintf("%s on %s", english.Plural(h.Len(), "operation", ""), english.Plural(len(h.Objects), "object", ""))}
	} else if len(out.Undecided) == 0 {
		report.Verdict, report.Reason = result.Inconclusive, h.cutShort+" is cut short, and may have held a call"
		report.Advice = []string{"remove what is cut short to get a verdict on the rest"}
	} else {
		report.Verdict = result.Inconclusive
		report.Reason = out.Undecided[0].String()
		if more := len(out.Undecided) - 1; more > 0 {
			report.Reason += ", and " + english.Plural(more, "other object", "")
		}
		report.Advice = []string{"raise --time or --max-memory, or record fewer clients at once, with distinct values"}
	}
	for _, v := range out.Violations {
		if report.Verdict = result.Bug; report.Complete {
			report.Reason = ""
		}
		report.Findings = append(report.Findings, v.Finding(report.Program))
	}
	report.Advice = append(report.Advice, out.Hints...)
	return report
}

func (u Undecided) String() string {
	cause := u.Cause.Error()
	if errors.Is(u.Cause, context.DeadlineExceeded) {
		cause = "the time limit was reached"
	} else if errors.Is(u.Cause, context.Canceled) {
		cause = "the check was interrupted"
	}
	return fmt.Sprintf("%s before deciding %s", cause, quote(u.Object.Name))
}

// String says in one sentence what is wrong.
func (v *Violation) String() string {
	return fmt.Sprintf("in %s %s, %s by client %s %s",
		v.Object.Model.Kind, quote(v.Object.Name), excerpt(v.Culprit.String()), excerpt(v.Culprit.Client), v.Reason)
}

// nearCulprit is at most n consecutive calls of the window, the culprit included.
func (v *Violation) nearCulprit(n int) []*Op {
	end := min(len(v.Window), max(n, slices.Index(v.Window, v.Culprit)+n/4))
	return v.Window[max(0, end-n):end]
}

// Finding presents v, whose calls' lines are those of the file at path.
func (v *Violation) Finding(path string) result.Finding {
	at := func(op *Op) result.Location { return result.Location{File: path, Line: int(op.Line)} }
	f := result.Finding{Kind: sched.NotLinearizable, Message: v.String(), Location: at(v.Culprit)}
	if m := v.Object.Model; v.Start != m.Start() {
		f.Message += "; the longest legal order reaches the calls below with the state " + excerpt(m.Describe(v.Start))
	}
	shown := v.nearCulprit(maxSteps)
	if len(shown) < len(v.Window) {
		f.Message += fmt.Sprintf(" (%d of the %d calls involved are shown)", len(shown), len(v.Window))
	}
	for _, op := range shown {
		during := fmt.Sprintf("time %d to %d", op.Call, op.Return)
		if op.Pending {
			during = fmt.Sprintf("from time %d", op.Call)
		}
		f.Steps = append(f.Steps, result.Step{
			Thread: "client " + op.Client, Op: op.Method.String(), Object: v.Object.Name, Location: at(op),
			Value: op.arguments(), Result: op.outcome(), Remark: during,
		})
	}
	return f
}
