package reports

import (
	"fmt"
	"strings"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
)

const bankText = `import async;

transfer(from: Account, to: Account) {
    with (var a = from.lock()) {
        with (var b = to.lock()) {
            moved.fetch_add(1);
        }
    }
}

main(): int {
    var pay = async.Thread.spawn(pay_rent);
    var save = async.Thread.spawn(save_up);
    pay.join();
    assert(moved.load() == 2, "both moved");
}
`

func at(line int) result.Location { return result.Location{File: "bank.pep", Line: line} }

func step(thread, op, object string, line int) result.Step {
	return result.Step{Thread: thread, Op: op, Object: object, Location: at(line), Takes: op == "lock", Frees: op == "unlock"}
}

func bugReport(findings ...result.Finding) *result.Report {
	return &result.Report{
		Program: "bank.pep", Verdict: result.Bug, Findings: findings,
		Stats: result.Stats{States: 1234, Transitions: 5678, Seconds: 0.012},
		Files: []*source.File{{Path: "bank.pep", Text: bankText}},
	}
}

func deadlockReport() *result.Report {
	return bugReport(result.Finding{
		Kind: sched.Deadlock, Message: "pay and save wait for each other", Location: at(5), Schedule: ".pepcheck/it's here.schedule",
		Steps: []result.Step{
			step("main", "spawn", "pay", 12), step("main", "spawn", "save", 13),
			step("pay", "lock", "checking", 4), step("save", "lock", "savings", 4),
		},
		Waits: []result.Wait{
			{Thread: "main", Op: "join", Object: "pay", Location: at(14), For: []string{"pay"}},
			{Thread: "pay", Op: "lock", Object: "savings", Location: at(5), For: []string{"save"}, InCycle: true,
				Holds: []result.Hold{{Object: "checking", Location: at(4)}}},
			{Thread: "save", Op: "lock", Object: "checking", Location: at(5), For: []string{"pay"}, InCycle: true,
				Holds: []result.Hold{{Object: "savings", Location: at(4)}}},
		},
	})
}

// roundsReport fails an assertion after two threads have taken turns.
func roundsReport(rounds int) *result.Report {
	steps := []result.Step{step("main", "spawn", "pay", 12), step("main", "spawn", "save", 13)}
	for i := range 2 * rounds {
		thread := []string{"pay", "save"}[i%2]
		add := step(thread, "fetch_add", "moved", 6)
		add.Value, add.Result, add.State = "1", fmt.Sprint(i), fmt.Sprint(i+1)
		steps = append(steps, step(thread, "lock", "checking", 4), add, step(thread, "unlock", "checking", 4))
	}
	load := step("main", "load", "moved", 15)
	load.Result, load.Remark = "7", "stale"
	return bugReport(result.Finding{
		Kind: sched.Assertion, Message: "both moved", Location: at(15), Schedule: "a.schedule", Output: "one\n\ttwo\n",
		Steps: append(steps, load, step("main", "fail", "", 15)),
		Needs: []string{"this needs a stale read: main reads 7 from moved after a newer value was stored"},
	})
}

// ringReport is a deadlock in which each thread holds one fork and waits for the next.
func ringReport(threads, rounds int) *result.Report {
	f := result.Finding{Kind: sched.Deadlock, Message: "all wait in a cycle", Location: at(5), Schedule: "ring.schedule"}
	name := func(i int) string { return fmt.Sprintf("dine#%d", i%threads+1) }
	fork := func(i int) string { return fmt.Sprintf("fork#%d", i%threads+1) }
	for i := range threads {
		f.Steps = append(f.Steps, step("main", "spawn", name(i), 12))
	}
	for i := range threads * rounds {
		f.Steps = append(f.Steps, step(name(i), "lock", fork(i), 4), step(name(i), "unlock", fork(i), 4))
	}
	for i := range threads {
		f.Steps = append(f.Steps, step(name(i), "lock", fork(i), 4))
		f.Waits = append(f.Waits, result.Wait{
			Thread: name(i), Op: "lock", Object: fork(i + 1), Location: at(5), For: []string{name(i + 1)}, InCycle: true,
			Holds: []result.Hold{{Object: fork(i), Location: at(4)}},
		})
	}
	return bugReport(f)
}

// farReport fails in a run of 200 threads, long after the stale read that it needs.
func farReport() *result.Report {
	f := result.Finding{Kind: sched.Assertion, Message: "both moved", Location: at(15), Needs: []string{"this needs a stale read"}}
	for i := range 200 {
		f.Steps = append(f.Steps, step("main", "spawn", fmt.Sprint("w#", i+1), 12))
	}
	store, load := step("w#3", "store", "flag", 6), step("w#190", "load", "flag", 6)
	store.Value, load.Result, load.Remark = "1", "0", "stale"
	f.Steps = append(f.Steps, store)
	for i := range 200 {
		if i == 100 {
			f.Steps = append(f.Steps, load)
			f.NeedSteps = []int{len(f.Steps)}
		}
		f.Steps = append(f.Steps, step(fmt.Sprint("w#", i+1), "fetch_add", "moved", 1+i*i*i%13))
	}
	unlock, fail := step("main", "unlock", "checking", 4), step("main", "fail", "", 15)
	unlock.State, fail.Guarded = "Account(30)", []result.Guarded{{Object: "checking", State: "Account(-40)"}}
	f.Steps = append(f.Steps, step("main", "lock", "checking", 4), unlock, step("main", "lock", "checking", 4), fail)
	r := bugReport(f)
	r.Files[0].Text = strings.Replace(bankText, "both moved", strings.Repeat("both moved, ", 20), 1)
	return r
}

// warned adds a static lock warning to a report.
func warned(r *result.Report) *result.Report {
	r.Diagnostics = []source.Diagnostic{{Severity: source.Warning, Code: "lock-order", Span: spanOf(r.Files[0], "to.lock()"), Message: "may deadlock"}}
	return r
}

// faultedReport is a deadlock that needs a fault and a stall, beside a thread that has no part in it.
func faultedReport() *result.Report {
	r := deadlockReport()
	f := &r.Findings[0]
	fault := step("pay", "fault", "", 6)
	fault.Value, fault.Result = "write", "reset"
	f.Steps = append(f.Steps, fault, result.Step{Thread: "clock", Op: "tick"})
	f.Faults = []string{"the write finds its connection reset"}
	f.Needs, f.NeedSteps = []string{"this needs a fault: " + f.Faults[0], "this needs a stall of 50ms"}, []int{5, 6}
	f.Waits = append(f.Waits, result.Wait{Thread: "idler", Op: "sleep", Location: at(13)})
	return r
}

// leakyReport is a proof with a warning about a run, in which a thread is left waiting.
func leakyReport() *result.Report {
	r := proofReport()
	r.Diagnostics = []source.Diagnostic{{
		Severity: source.Warning, Code: "left-waiting", Span: spanOf(r.Files[0], "to.lock()"), Message: "a thread can be left waiting here", Schedule: "left.schedule",
	}}
	r.WarningRuns = map[string]*result.Run{"left.schedule": {
		Steps: []result.Step{step("main", "spawn", "pay", 12), step("pay", "lock", "checking", 4)},
		Waits: []result.Wait{{Thread: "pay", Op: "lock", Object: "savings", Location: at(5)}},
	}}
	return r
}

// renamed gives the threads of deadlockReport long names, one of them in wide letters.
func renamed(r *result.Report) *result.Report {
	name := strings.NewReplacer("pay", "在庫予約を照合するワーカースレッドその一", "save", "payment-settlement-reconciliation-worker-eu-west-1").Replace
	f := &r.Findings[0]
	f.Message = name(f.Message)
	for i, s := range f.Steps {
		f.Steps[i].Thread, f.Steps[i].Object = name(s.Thread), name(s.Object)
	}
	for i, w := range f.Waits {
		f.Waits[i].Thread, f.Waits[i].Object, f.Waits[i].For = name(w.Thread), name(w.Object), []string{name(w.For[0])}
	}
	return r
}

func livelockReport() *result.Report {
	load := step("pay", "load", "moved", 6)
	load.Result = "0"
	return bugReport(result.Finding{
		Kind: sched.Livelock, Message: "pay runs for ever", Location: at(6), Schedule: "-l.schedule", Cycle: 1,
		Steps: []result.Step{step("main", "spawn", "pay", 12), load},
	})
}

func proofReport() *result.Report {
	r := bugReport()
	r.Verdict, r.Complete, r.Stats.Collision = result.Verified, true, 1e-12
	r.Covered = []string{"every schedule of 3 threads"}
	r.Assumptions = []string{"logical_cpus() is 2"}
	r.Coverage = result.Coverage{{File: at(1).File, Lines: []result.LineCoverage{{Line: 4}, {Line: 5}, {Line: 6}, {Line: 9, Reached: true}, {Line: 14}}}}
	r.Outcomes = []result.Outcome{{Stdout: "a\nb\n"}, {Exit: 3}}
	return r
}

func inconclusiveReport() *result.Report {
	r := bugReport()
	r.Verdict, r.Reason, r.Stats.Seconds = result.Inconclusive, "the time limit of 60s ran out", 60.04
	r.Growth = []result.Growth{{Name: "pay", Location: at(12), Values: 40000, Variables: []string{"i", "total"}}}
	r.Advice = []string{"make the loops shorter"}
	return r
}

func spanOf(file *source.File, text string) source.Span {
	start := strings.Index(file.Text, text)
	return source.Span{File: file, Start: int32(start), End: int32(start + len(text))}
}

func rejectedReport() *result.Report {
	file := &source.File{Path: "größe a.pep", Text: "\uFEFFvar hits = 0;\r\n\tprint(\"日本語é\",\thit);\r\n" +
		strings.Repeat("a + ", 100) + "oops" + strings.Repeat(" + b", 100) + "\nopen {\n}"}
	end := int32(len(file.Text))
	r := result.Diagnosed([]source.Diagnostic{
		{Severity: source.Error, Code: "type", Span: spanOf(file, "hit)"), Message: "unknown name 'hit'", Fix: "hits",
			Notes: []source.Note{{Span: spanOf(file, "hits"), Message: "'hits' is declared here"}, {Message: "names are case-sensitive"}}},
		{Severity: source.Warning, Code: "lock-order", Span: spanOf(file, "日本語"), Message: "wide"},
		{Severity: source.Error, Code: "type", Span: spanOf(file, "oops"), Message: "in a long line"},
		{Severity: source.Error, Code: "syntax", Span: spanOf(file, "{\n}"), Message: "over two lines"},
		{Severity: source.Error, Code: "syntax", Span: source.Span{File: file, Start: end, End: end}, Message: "at the end"},
		{Severity: source.Error, Code: "import", Message: "nowhere"},
	})
	r.Diagnostics[0].Span.End--
	return &r
}

// unruly is text that each format could mistake for its own syntax.
const unruly = "</script><b id=markup>]]>[a](b)\x1b[2J\r\x00\x9b\u202e\uffff\"&"

// unrulyReport has unruly in each field that comes from the user.
func unrulyReport() *result.Report {
	file := &source.File{Path: unruly, Text: unruly + "\n"}
	here := result.Location{File: unruly, Line: 1}
	return &result.Report{
		Program: unruly, Verdict: result.Bug, Reason: unruly, Files: []*source.File{file}, Advice: []string{unruly},
		Outcomes: []result.Outcome{{Stdout: unruly}},
		Diagnostics: []source.Diagnostic{{Severity: source.Warning, Code: "left-waiting", Span: spanOf(file, unruly), Message: unruly,
			Fix: unruly, Notes: []source.Note{{Message: unruly}}}},
		Findings: []result.Finding{{
			Kind: sched.Deadlock, Message: unruly, Location: here, Schedule: unruly, Needs: []string{unruly}, Output: unruly,
			Steps: []result.Step{{Thread: unruly, Op: "send", Object: unruly, Location: here, Value: unruly, Result: unruly, State: unruly, Takes: true}},
			Waits: []result.Wait{{Thread: unruly, Op: "lock", Object: unruly, Location: here, For: []string{unruly}, InCycle: true,
				Holds: []result.Hold{{Object: unruly, Location: here}}}},
		}},
	}
}

func mixedSuite() *result.Suite {
	return &result.Suite{Verdict: result.Bug, Seconds: 61, Tests: []result.Test{
		{Name: "test_alone", Location: at(3), Report: *proofReport()},
		{Name: "test_both", Location: at(11), Report: *deadlockReport()},
		{Name: "test_many", Location: at(11), Report: *inconclusiveReport()},
	}}
}
