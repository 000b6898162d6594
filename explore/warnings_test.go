package explore_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pepcheck/explore"
	"pepcheck/explore/gen"
	"pepcheck/explore/search"
	"pepcheck/internal/source"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/sched/schedule"
	"pepcheck/trace"
)

func label(kind sched.Kind, line int) string {
	if kind == sched.StatusVaries {
		return string(kind)
	}
	return fmt.Sprint(kind, " ", line)
}

func labelOf(d source.Diagnostic) string { return label(sched.Kind(d.Code), d.Span.Position().Line) }

func sorted(labels []string) []string { return slices.Compact(slices.Sorted(slices.Values(labels))) }

// warnings explores a program, and checks that the schedule of each warning shows it again.
func (s subject) warnings(t *testing.T, options explore.Options) (report result.Report, labels []string) {
	t.Helper()
	saved := map[string]*schedule.Schedule{}
	options.Config, options.Time, options.MaxMemory = s.config, 20*time.Second, 1<<30
	options.Save = func(run sched.Run, config sched.Config) (string, error) {
		name := fmt.Sprint(len(saved))
		saved[name] = &schedule.Schedule{Program: name, Hash: trace.SourceHash(s.program.Source), Config: config, Run: run}
		return name, saved[name].Validate()
	}
	report, err := explore.Explore(t.Context(), s.program.Source, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range report.Diagnostics {
		if !sched.Kind(d.Code).IsWarning() {
			continue
		}
		replayed, err := trace.Replay(t.Context(), s.program, saved[d.Schedule])
		if err != nil || !slices.ContainsFunc(replayed.Report.Diagnostics, func(e source.Diagnostic) bool { return labelOf(e) == labelOf(d) }) {
			t.Errorf("the schedule of %s does not show it: %v %+v", labelOf(d), err, replayed)
		}
		labels = append(labels, labelOf(d))
	}
	return report, sorted(labels)
}

var expectedWarning = regexp.MustCompile(`# warning: (\S+)$`)

// TestWarnings holds each program in testdata/warnings to the comments that end its lines.
func TestWarnings(t *testing.T) {
	forEachProgram(t, "testdata/warnings/*.pep", func(t *testing.T, path, text string) {
		var want []string
		for i, line := range strings.Split(text, "\n") {
			if match := expectedWarning.FindStringSubmatch(line); match != nil {
				want = append(want, label(sched.Kind(match[1]), i+1))
			}
		}
		config := sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2}
		if strings.Contains(text, "# clock: idle") {
			config.Clock = sched.IdleClock
		}
		report, got := compile(t, gen.Program{Name: path, Source: text, Config: config}).warnings(t, explore.Options{})
		if diff := cmp.Diff(sorted(want), got); diff != "" || report.Verdict != result.Verified {
			t.Errorf("%s %s (-want +got):\n%s", report.Verdict, report.Reason, diff)
		}
	})
}

// plainWarnings returns what the plain definitions say of a program, by the kinds that every
// complete search finds and the others.
func (s subject) plainWarnings(t *testing.T, text string) (ofAll, further []string) {
	add := func(list *[]string) func(sched.Kind, int) {
		return func(kind sched.Kind, line int) { *list = append(*list, label(kind, line)) }
	}
	whole := buildGraph(t, s.program, s.config)
	if len(whole.statuses) > 1 {
		add(&ofAll)(sched.StatusVaries, 0)
	}
	config := s.config
	if config.Clock == sched.AnyClock {
		whole.leftWaiting(add(&ofAll))
	} else {
		config.Clock, config.LongStalls, config.Linger = "1ms", true, true
		buildGraph(t, s.program, config).leftWaiting(add(&further))
	}
	config = s.config
	config.Clock = sched.IdleClock
	buildGraph(t, s.program, config).missedWakeups(t, add(&further))
	config.Clock, config.Memory, config.NoSpurious = sched.AnyClock, sched.Sequential, true
	buildGraph(t, s.program, config).starvation(text, add(&further))
	return sorted(ofAll), sorted(further)
}

// TestGeneratedWarnings holds the warnings to their plain definitions, under every reduction.
func TestGeneratedWarnings(t *testing.T) {
	counts := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*programs/3; seed++ {
		p := gen.NewWaits(seed)
		t.Run(p.Name, func(t *testing.T) {
			s := compile(t, p)
			report, got := s.warnings(t, explore.Options{})
			if report.Verdict != result.Verified {
				return
			}
			ofAll, further := s.plainWarnings(t, p.Source)
			want := sorted(slices.Concat(ofAll, further))
			// A cycle that needs a stall is none. And beside a thread that passes the token round and round,
			// time passes at only some of the moments at which it could.
			stalls, busy := s.config.Clock == sched.AnyClock, strings.Contains(p.Source, "while (!done.load()) {\n")
			want = slices.DeleteFunc(want, func(l string) bool {
				return (!stalls && strings.HasPrefix(l, "starvation") || busy && strings.HasPrefix(l, "missed")) && !slices.Contains(got, l)
			})
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%+v (-plain +got):\n%s\n%s", p.Config, diff, p.Source)
			}
			for _, l := range append(want, "program") {
				counts[strings.Fields(l)[0]]++
			}
			for _, prover := range append(provers, prover{name: "sample", search: sampleBriefly}) {
				s.checkWarnings(t, prover, ofAll, p.Source)
			}
		})
	}
	if t.Logf("compared %v", counts); *programs >= 200 && len(counts) < 5 {
		t.Error("some warning was never met")
	}
}

// checkWarnings holds one search to the warnings that need no search of their own.
func (s subject) checkWarnings(t *testing.T, p prover, want []string, text string) {
	t.Helper()
	task := &search.Task{Program: s.program, Config: s.config, Warnings: &search.Warnings{}}
	err := p.search(context.Background(), task)
	var got []string
	for _, w := range task.Warnings.List() {
		if w.Run.Kind == sched.LeftWaiting && s.config.Clock == sched.AnyClock {
			got = append(got, labelOf(w.Diagnostic))
		}
	}
	if len(task.Warnings.Statuses()) > 1 {
		got = append(got, label(sched.StatusVaries, 0))
	}
	if errors.Is(err, errUnfinished) || p.modes == nil {
		want, err = slices.DeleteFunc(slices.Clone(want), func(l string) bool { return !slices.Contains(got, l) }), nil
	}
	if !slices.Equal(want, sorted(got)) || err != nil {
		t.Errorf("%s, %+v: %v, got %v, want %v\n%s", p.name, s.config, err, got, want, text)
	}
}
