package explore_test

import (
	"testing"

	"pepcheck/explore/gen"
	"pepcheck/explore/search"
	"pepcheck/explore/states"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/bytecode"
)

// TestCoverageChangesNoSearch holds the counts of a search that records coverage to those of one that does not.
func TestCoverageChangesNoSearch(t *testing.T) {
	subjects := []gen.Program{{Name: "retry.pep", Source: `import async;
		const n = async.Atomic<int>(0);
		add() {
			var seen = n.load();
			while (!n.compare_exchange(seen, seen + 1)) {
				seen = n.load();
			}
		}
		main() { var t = async.Thread.spawn(() => { add(); add(); }); add(); add(); t.join(); }`}}
	for seed := range *programs / 5 {
		subjects = append(subjects, gen.New(*firstSeed+seed))
	}
	for _, p := range subjects {
		s := compile(t, p)
		covered, err := bytecode.Compile(s.program.Source, vm.Variant{Coverage: &vm.Coverage{}})
		if err != nil {
			t.Fatal(err)
		}
		count := func(program *vm.Program) [2]int64 {
			task := &search.Task{Program: program, Config: s.config, All: true}
			_ = states.Search(search.Options{Room: func(uint64) bool { return task.States.Load() < 1<<13 }})(t.Context(), task)
			return [2]int64{task.States.Load(), task.Transitions.Load()}
		}
		if without, with := count(s.program), count(covered); with != without {
			t.Errorf("%s has %v states and transitions with coverage, and %v without:\n%s", p.Name, with, without, p.Source)
		}
	}
}
