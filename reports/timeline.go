package reports

import (
	"fmt"
	"io"

	"pepcheck/reports/result"
)

// stepMicros is how long a step lasts on a timeline. A schedule has an order but no times.
const stepMicros = 1000

// A timeline is a file in the Trace Event format.
type timeline struct {
	Events []event `json:"traceEvents"`
	Unit   string  `json:"displayTimeUnit"`
	Other  summary `json:"otherData"`
}

type event struct {
	Name     string            `json:"name"`
	Category string            `json:"cat,omitempty"`
	Phase    string            `json:"ph"`
	Time     int               `json:"ts"`
	Duration int               `json:"dur,omitempty"`
	Process  int               `json:"pid"`
	Thread   int               `json:"tid"`
	ID       int               `json:"id,omitempty"`
	Args     map[string]string `json:"args,omitempty"`
}

// WriteTimeline writes the runs of a suite in the Trace Event format, which
// Perfetto opens: a process for each run, a track for each thread, a slice for
// each step, and a track for each lock that shows who held it.
func WriteTimeline(w io.Writer, s *result.Suite) error {
	t := timeline{Events: []event{}, Unit: "ms", Other: summaryOf(s)}
	process := 0
	for i := range s.Tests {
		test := &s.Tests[i]
		for _, f := range runsOf(&test.Report) {
			process++
			name := test.Name
			if f.Kind != "" {
				name += ": " + kindName(f.Kind)
			}
			t.addRun(process, name, &f)
		}
	}
	return encodeJSON(w, t)
}

// runsOf returns a report's findings, and its run without a bug as a finding of no kind.
func runsOf(r *result.Report) []result.Finding {
	if r.Run == nil {
		return r.Findings
	}
	return append([]result.Finding{*asFinding(r.Run)}, r.Findings...)
}

func asFinding(run *result.Run) *result.Finding {
	return &result.Finding{Steps: run.Steps, Cycle: run.Cycle, Waits: run.Waits, Output: run.Output}
}

func (t *timeline) addRun(process int, name string, f *result.Finding) {
	threads, index := threadsOf(f)
	add := func(thread string, step int, e event) {
		e.Process, e.Thread, e.Time = process, index[thread]+1, step*stepMicros
		t.Events = append(t.Events, e)
	}
	add("", 0, event{Name: "process_name", Phase: "M", Args: map[string]string{"name": name}})
	for _, thread := range threads {
		add(thread, 0, event{Name: "thread_name", Phase: "M", Args: map[string]string{"name": thread}})
	}

	// Locks need not be released in the order they were taken, so holding one is
	// an asynchronous span, which need not nest.
	type hold struct{ thread, object string }
	held := map[hold][]int{} // the steps that took it
	span := func(h hold, phase string, taken, step int) {
		add(h.thread, step, event{Name: h.thread + " holds " + h.object, Category: fmt.Sprint("lock", process), Phase: phase, ID: taken + 1})
	}
	release := func(h hold, step int) {
		if taken := held[h]; len(taken) > 0 {
			span(h, "e", taken[len(taken)-1], step)
			held[h] = taken[:len(taken)-1]
		}
	}
	for i := range f.Steps {
		s := &f.Steps[i]
		args := map[string]string{"step": fmt.Sprint(i + 1), "at": place(s.Location)}
		if s.State != "" {
			args["contents"] = s.State
		}
		for _, g := range s.Guarded {
			args["contents of "+g.Object] = g.State
		}
		add(s.Thread, i, event{Name: action(s) + remark(s), Category: "step", Phase: "X", Duration: stepMicros, Args: args})
		h := hold{s.Thread, lockOf(s)}
		if s.Frees {
			release(h, i+1)
		}
		if s.Takes {
			held[h] = append(held[h], i)
			span(h, "b", i, i)
		}
	}
	end := len(f.Steps)
	blocked := max(end/8, 1)
	for i := range f.Waits {
		w := &f.Waits[i]
		add(w.Thread, end, event{Name: waiting(w), Category: "blocked", Phase: "X", Duration: blocked * stepMicros})
	}
	for i := range f.Steps {
		if s := &f.Steps[i]; s.Takes {
			release(hold{s.Thread, lockOf(s)}, end+blocked)
		}
	}
}
