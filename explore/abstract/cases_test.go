package abstract_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pepcheck/compiler"
	"pepcheck/explore/abstract"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

var (
	aCase    = regexp.MustCompile(`(?m)^((?:# .*\n)*# (?:proves|fails|unproved).*\n)(\w+)\(\)`)
	aSetting = regexp.MustCompile(`(?m)^# (clock|endless|proves|keeps|fails|unproved):? ?(.*)$`)
)

// TestCases runs each function in testdata that has an expectation above it, as a program's main.
//
//	# clock: 500ms    (any if left out; also endless)
//	# proves: TEXT    (there is a proof, and what it covers or assumes has this text)
//	# keeps: TEXT     (and has not this one)
//	# fails           (the program as it is has a bug, and there is no proof)
//	# unproved: WHY   (there is no proof)
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.pep")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range aCase.FindAllStringSubmatch(string(text), -1) {
			settings := map[string]string{"clock": string(sched.AnyClock)}
			for _, match := range aSetting.FindAllStringSubmatch(c[1], -1) {
				settings[match[1]] = match[2]
			}
			t.Run(c[2], func(t *testing.T) { checkCase(t, path, string(text)+"main() { "+c[2]+"(); }\n", settings) })
		}
	}
}

func checkCase(t *testing.T, path, text string, settings map[string]string) {
	lowered, diagnostics := compiler.CompileSource(path, text, compiler.Options{})
	if lowered == nil {
		t.Fatal(diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
	program, err := vm.Compile(lowered)
	if err != nil {
		t.Fatal(err)
	}
	config := sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.Clock(settings["clock"]), Endless: settings["endless"] == "true", CPUs: 2}
	newTask := func() *search.Task {
		return &search.Task{Program: program, Config: config, Warnings: &search.Warnings{}}
	}
	var summary search.Summary
	cover := func(ctx context.Context, task *search.Task, _ int64) error {
		return states.Search(search.Options{Summary: &summary, Room: func(uint64) bool { return task.States.Load() < 20000 }})(ctx, task)
	}

	var proof abstract.Proof
	err = abstract.Search(abstract.Options{Search: cover, Summary: &summary, Proof: &proof})(t.Context(), newTask())
	says := strings.Join(append(proof.Covered(), proof.Assumptions()...), "\n")
	if want, proves := settings["proves"]; proves != (err == nil) || !strings.Contains(says, want) {
		t.Errorf("got %v, with:\n%s", err, says)
	}
	if kept, keeps := settings["keeps"]; keeps && strings.Contains(says, kept) {
		t.Errorf("the proof claims to do without %s:\n%s", kept, says)
	}
	if _, fails := settings["fails"]; fails {
		if err := cover(t.Context(), newTask(), 0); !errors.Is(err, search.ErrStopped) {
			t.Errorf("the program as it is shows no bug: %v", err)
		}
	}
}
