package native

import (
	"slices"
	"strings"
	"testing"

	"pepcheck/sched"
	"pepcheck/sched/prim"
	"pepcheck/sched/schedule"
)

func steps(thread sched.ThreadID, ops ...sched.Op) (list []sched.Step) {
	for _, op := range ops {
		list = append(list, sched.Step{Thread: thread, Op: op})
	}
	return list
}

// TestReplay covers the runs that no random schedule gives.
func TestReplay(t *testing.T) {
	t.Parallel()
	subjects := compileFiles(t, "testdata/livelock.pep", "testdata/stuck_server.pep", "testdata/spin.pep", "testdata/overflow.pep")
	buildAll(t, Quick, subjects...)
	livelock, server, spin, overflow := subjects[0], subjects[1], subjects[2], subjects[3]

	round := steps(0, sched.Load, sched.Print)
	spinStart := slices.Concat(steps(0, sched.Spawn), steps(1, sched.Load))
	spinEnd := steps(0, sched.Store, sched.Print, sched.Print, sched.Fail)
	overflowAfter := func(levels int) sched.Run {
		return sched.Run{Kind: sched.Panic, Steps: append(slices.Repeat(steps(0, sched.Update), levels), steps(0, sched.Fail)...)}
	}
	for _, c := range []struct {
		name    string
		subject *subject
		args    []string
		run     sched.Run
		want    sched.Kind
		text    string // in the bug's message or the divergence; "" for neither
	}{
		{"livelock", livelock, nil, sched.Run{Kind: sched.Livelock, Steps: round, Cycle: 2}, sched.Livelock, "2 steps repeat"},
		{"mended livelock", livelock, []string{"give up"}, sched.Run{Kind: sched.Livelock, Steps: round, Cycle: 2}, "", "the cycle does not repeat"},
		{"empty", livelock, nil, sched.Run{Kind: sched.Deadlock}, "", ""},
		{"other operation", livelock, nil, sched.Run{Steps: steps(0, sched.Load, sched.Lock)}, "", `step 2: the next step of "main" is print at testdata/livelock.pep:9, not lock`},
		{"impossible read", livelock, nil, sched.Run{Steps: []sched.Step{{Op: sched.Load, Choice: 1}}}, "", "cannot have the choice 1"},
		{"stuck in an endless program", server, nil, sched.Run{Kind: sched.Deadlock, Steps: steps(0, sched.Spawn, sched.Print), Cycle: 1}, sched.Deadlock, "stays blocked"},
		{"action that awaits", server, nil, sched.Run{Steps: slices.Concat(steps(0, sched.Spawn), steps(1, sched.Action))}, "", `"client" waits in action on "replies"`},
		{"recorded spin", spin, nil, sched.Run{Kind: sched.Assertion, Steps: slices.Concat(spinStart, steps(1, sched.Spin, sched.Spin), spinEnd)}, sched.Assertion, "regardless"},
		{"unrecorded spin", spin, nil, sched.Run{Kind: sched.Assertion, Steps: slices.Concat(spinStart, spinEnd)}, sched.Assertion, "regardless"},
		{"spin that ends", spin, nil, sched.Run{Steps: slices.Concat(steps(0, sched.Spawn, sched.Store), steps(1, sched.Load, sched.Spin))}, "", "is print at testdata/spin.pep:10, not spin"},
		{"overflow recorded sooner", overflow, nil, overflowAfter(sched.MaxDepth / 4), sched.Panic, prim.StackOverflow},
		{"overflow recorded later", overflow, nil, overflowAfter(sched.MaxDepth), sched.Panic, prim.StackOverflow},
	} {
		t.Run(c.name, func(t *testing.T) {
			config := configs[0]
			config.Args = append([]string{"program"}, c.args...)
			run, err := c.subject.binary.Replay(t.Context(), &schedule.Schedule{Program: c.subject.name, Config: config, Run: c.run})
			if err != nil {
				t.Fatal(err)
			}
			var kind sched.Kind
			text := ""
			if finding := run.Finding(); finding != nil {
				kind, text = finding.Kind, finding.Message
			} else if run.Divergence != nil {
				text = run.Divergence.String()
			}
			if kind != c.want || !strings.Contains(text, c.text) || (text == "") != (c.text == "") {
				t.Errorf("got %q %q, want %q %q", kind, text, c.want, c.text)
			}
		})
	}
}
