package reports

import (
	"fmt"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
)

func kindName(kind sched.Kind) string {
	switch kind {
	case sched.Assertion:
		return "assertion failed"
	case sched.NotLinearizable:
		return "not linearizable"
	}
	return string(kind)
}

// tally counts errors and warnings.
func tally(diagnostics []source.Diagnostic) string {
	errors := 0
	for _, d := range diagnostics {
		if d.Severity == source.Error {
			errors++
		}
	}
	text := "no errors"
	if errors > 0 {
		text = count(errors, "error")
	}
	if warnings := len(diagnostics) - errors; warnings > 0 {
		text += ", " + count(warnings, "warning")
	}
	return text
}

// effort says how much a search did.
func effort(s result.Stats) string {
	var parts []string
	add := func(n int64, noun string) {
		if n > 0 {
			parts = append(parts, count(n, noun))
		}
	}
	add(s.States, "state")
	add(s.Transitions, "transition")
	add(s.Executions, "run")
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, ", ") + " in " + duration(s.Seconds)
}

func duration(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second))
	if d < time.Second {
		return max(d.Round(time.Millisecond), time.Millisecond).String()
	}
	if d < 10*time.Minute {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return d.Round(time.Second).String()
}

func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// series joins names as "a, b and c", and counts those past the first few.
func series(names []string) string {
	const shown = 4
	if len(names) > shown+1 {
		names = append(names[:shown:shown], fmt.Sprintf("%d more", len(names)-shown))
	}
	return english.WordSeries(names, "and")
}

func place(at result.Location) string {
	if at.Line == 0 {
		return at.File
	}
	return fmt.Sprintf("%s:%d", at.File, at.Line)
}

// call writes an operation as the user did, or as a verb where the source has no call.
func call(op, object, argument string) string {
	switch op {
	case "spawn", "unlock", "finish", "exit", "fail", "spin", "tick":
		return strings.Join(nonEmpty(op, object, argument), " ")
	case "wake":
		return strings.Join(nonEmpty(op, object), " from ")
	case "return":
		return "return from " + object + "(" + argument + ")"
	case "enter":
		return "call " + object + "(" + argument + ")"
	}
	return strings.Join(nonEmpty(object, op), ".") + "(" + argument + ")"
}

func nonEmpty(texts ...string) []string {
	kept := texts[:0]
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}

// maxValue is the most columns that a value takes in a step.
const maxValue = 48

// action says what a step did and what it got.
func action(s *result.Step) string {
	text := call(s.Op, s.Object, clip(s.Value, maxValue))
	if s.Result != "" {
		text += " -> " + clip(s.Result, maxValue)
	}
	return text
}

// remark returns the mark of a step that went an unusual way, or "".
func remark(s *result.Step) string {
	if s.Remark == "" {
		return ""
	}
	return " (" + s.Remark + ")"
}

// waiting says where a blocked thread is, and who keeps it there.
func waiting(w *result.Wait) string {
	if w.Op == "turn" {
		return strings.TrimSuffix("is ready, and waits for its turn after "+series(w.For), " after ")
	}
	text := "waits in " + call(w.Op, w.Object, "")
	if w.Line > 0 {
		text += " at " + place(w.Location)
	}
	if len(w.For) > 0 && w.Op != "join" {
		text += " for " + series(w.For)
	}
	return strings.Join(nonEmpty(text, w.Why), ": ")
}

func holding(h result.Hold) string { return "holds " + h.Object + " since " + place(h.Location) }

func growing(g result.Growth) string {
	text := g.Name
	if g.Line > 0 {
		text += " (" + place(g.Location) + ")"
	}
	text += " has " + count(g.Values, "distinct state")
	if len(g.Variables) > 0 {
		text += ", mostly from " + series(g.Variables)
	}
	return text
}

// replayCommand returns a shell command that runs a schedule again.
func replayCommand(schedule string) string {
	if strings.HasPrefix(schedule, "-") {
		schedule = "./" + schedule
	}
	return "pepcheck replay " + shellescape.Quote(schedule)
}

// threadsOf lists the threads of a finding in the order they start.
func threadsOf(f *result.Finding) (names []string, index map[string]int) {
	index = map[string]int{}
	add := func(name string) {
		if _, seen := index[name]; !seen {
			index[name] = len(names)
			names = append(names, name)
		}
	}
	for i := range f.Steps {
		s := &f.Steps[i]
		if add(s.Thread); s.Op == "spawn" && s.Object != "" {
			add(s.Object)
		}
	}
	for i := range f.Waits {
		add(f.Waits[i].Thread)
	}
	return names, index
}
