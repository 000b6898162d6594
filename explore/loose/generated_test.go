package loose

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pepcheck/compiler"
	"pepcheck/explore/acyclic"
	"pepcheck/explore/gen"
	"pepcheck/explore/internal/tuning"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
)

var (
	programs  = flag.Int("programs", 12, "how many programs of each kind to generate")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
)

// mostStates is where a search in these tests gives up.
const mostStates = 30_000

// findings lists how the runs of a task can end. Where a deadlock is depends on the build.
func findings(task *search.Task) (list []string) {
	for _, outcome := range task.Endings() {
		list = append(list, "exit "+strings.ReplaceAll(outcome.Stdout, "\n", " "))
	}
	for _, key := range task.Keys() {
		if kind := task.Run(key).Kind; kind == sched.Deadlock || kind == sched.Livelock {
			key = string(kind)
		}
		list = append(list, key)
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// capped returns a context and options that end a search at mostStates.
func capped(t *testing.T, off ...string) (context.Context, acyclic.Options) {
	ctx, stop := context.WithCancelCause(t.Context())
	t.Cleanup(func() { stop(nil) })
	return ctx, acyclic.Options{Options: search.Options{Tuning: tuning.Tuning{Off: off}}, Progress: func(taken int64) {
		if taken > 3*mostStates {
			stop(search.ErrMemory)
		}
	}}
}

// A comparison is what is known of one program.
type comparison struct {
	real, loose []string
	settled     bool // the real program has been covered
	proved      bool // so has the loose build, and it has no circles
	bags        bool
}

func compile(t *testing.T, name, text string) *vm.Program {
	t.Helper()
	source, diagnostics := compiler.CompileSource(name, text, compiler.Options{})
	if source == nil {
		t.Fatalf("%s does not compile: %s\n%s", diagnostics[0].Span.Position(), diagnostics[0].Message, text)
	}
	program, err := vm.Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// compare holds the loose build of a program to the real one, and its persistent sets to taking every move.
func compare(t *testing.T, program *vm.Program, config sched.Config) (c comparison) {
	t.Helper()
	name, text := program.Source.Main.Span.File.Path, program.Source.Main.Span.File.Text
	b := newBuild(program, config)
	if b == nil {
		return c
	} else if err := ir.Verify(b.source); err != nil {
		t.Fatal(err)
	}
	compiled, err := bytecode.Compile(b.source, vm.Variant{Loose: &b.loose})
	if err != nil {
		t.Fatal(err)
	}
	loose := &search.Task{Program: compiled, Config: b.config(config), Outcomes: true}
	ctx, options := capped(t)
	if err = b.search(ctx, loose, options); err != nil {
		t.Logf("%s: %v", name, err)
		return c
	}
	c.loose, c.proved = findings(loose), true
	for _, order := range b.loose.Orders {
		c.bags = c.bags || order != ir.FirstIn
	}

	whole := &search.Task{Program: compiled, Config: loose.Config, Outcomes: true}
	ctx, options = capped(t, "persistent", "fusion")
	if err = acyclic.Search(options)(ctx, whole); !errors.Is(err, search.ErrMemory) && (err != nil || !slices.Equal(findings(whole), c.loose)) {
		t.Errorf("%s: persistent sets find %q, and all moves %q (%v)\n%s", name, c.loose, findings(whole), err, text)
	}

	exact := &search.Task{Program: program, Config: config, Outcomes: true}
	err = states.Search(search.Options{Room: func(uint64) bool { return exact.States.Load() < mostStates }})(t.Context(), exact)
	c.real, c.settled = findings(exact), err == nil
	if !c.settled && !errors.Is(err, search.ErrMemory) {
		t.Errorf("%s: the loose build is covered, but for the real one: %v\n%s", name, err, text)
	}
	for _, found := range c.real {
		if !slices.Contains(c.loose, found) && !standsFor(c.loose, found) {
			t.Errorf("%s: the loose build lacks %q; it has %q\n%s", name, found, c.loose, text)
			break
		}
	}
	return c
}

// standsFor reports whether a loose build that lacks a finding has a bug in its place. A worker whose
// tasks all wait panics. And a fold that is put off may not have come to a failure by the time of a deadlock.
func standsFor(loose []string, found string) bool {
	return isBug(found) && slices.Contains(loose, string(sched.Deadlock))
}

func isBug(finding string) bool { return !strings.HasPrefix(finding, "exit") }

func TestGenerated(t *testing.T) {
	for name, generate := range map[string]func(uint64) gen.Program{"messages": gen.NewMessages, "tasks": gen.NewTasks, "threads": gen.New} {
		t.Run(name, func(t *testing.T) {
			var proved, settled, bags, equal int
			for seed := range uint64(*programs) {
				p := generate(*firstSeed + seed)
				p.Config.Endless = false
				// Hardly any has a call that the limit could hold up.
				text := strings.NewReplacer(".blocking_threads(1)", "", ".blocking_threads(2)", "").Replace(p.Source)
				c := compare(t, compile(t, p.Name, text), p.Config)
				for count, holds := range map[*int]bool{&proved: c.proved, &settled: c.settled, &bags: c.bags, &equal: c.settled && slices.Equal(c.real, c.loose)} {
					if holds {
						*count++
					}
				}
			}
			t.Logf("of %d programs, %d loose builds were covered, %d with bags; so were %d real ones, %d with the same findings", *programs, proved, bags, settled, equal)
			if 3*settled < *programs {
				t.Errorf("only %d of %d programs were compared", settled, *programs)
			}
		})
	}
}

// TestGeneratedProofs holds Search, with all that package abstract leaves out, to the real program under a test's clock.
func TestGeneratedProofs(t *testing.T) {
	// Some limits then lie beyond the horizon.
	harder := strings.NewReplacer("timeout(2)", "timeout(900)", "receive_for(2)", "receive_for(30000)", "wait_for(2)", "wait_for(900)", "sleep(2)", "sleep(300)")
	proved := 0
	for seed := range uint64(*programs) {
		p := gen.NewMessages(*firstSeed + seed)
		text := strings.ReplaceAll(harder.Replace(p.Source), "print(r);", fmt.Sprintf(`assert(r %% 5 != %d, "seen");`, seed%5))
		p.Config.Clock = sched.TestClock
		task := &search.Task{Program: compile(t, p.Name, text), Config: p.Config}
		if !proves(t, task.Program, p.Config) {
			continue
		}
		proved++
		err := states.Search(search.Options{Room: func(uint64) bool { return task.States.Load() < mostStates }})(t.Context(), task)
		if errors.Is(err, search.ErrStopped) {
			t.Errorf("%s has a proof, and %q\n%s", p.Name, task.Keys(), text)
		}
	}
	if t.Logf("%d of %d programs were proved", proved, *programs); 10*proved < *programs {
		t.Error("that is too few")
	}
}
