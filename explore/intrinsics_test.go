package explore_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pepcheck/compiler"
	"pepcheck/explore"
	"pepcheck/internal/ir"
	"pepcheck/sched"
	"pepcheck/sched/vm"
	"pepcheck/sched/vm/machine"
)

// determined lists the intrinsics whose result follows from their operands and the state
// of the program, in any real run as in the checker.
const determined = `unmodelled text_size text_byte text_slice text_concat text_append text_equal text_compare text_find text_find_last
	text_hash text_length text_is_utf8 text_of_bytes text_of_long text_of_ulong text_of_float parse_float float_bits float_of_bits math
	leading_zeros count_ones buffer_size buffer_resize buffer_push buffer_copy buffer_add_text refcount upgrade contents
	copy_begin copy_end copy_find copy_record atomic_new lock_new lock_held lock_value lock_swap condition_new cell_new await
	await_until signal leave peek unpeek mark unmark marked note record_call record_return is_caller timer_new timer_fired
	timer_before fiber_resume fiber_suspend fiber_awaits hazard observe acts pick can_fire digest`

// modes lists those that only tell the library whether to take its simulated path.
const modes = `fault_limit any_clock simulated draws restless order_of reads_lines`

// fixed gives, for each intrinsic that the checker answers by itself, a statement that uses
// it and a part of the assumption that a report must then list.
var fixed = map[ir.Intrinsic][2]string{
	ir.IdentityHash: {"print(hash(async.Once()));", "identity hashes"},
	ir.Entropy:      {"print(random.next_ulong());", "random 64-bit number"},
	ir.Unique:       {"print(random.next_double());", "random fraction"},
	ir.CPUs:         {"print(async.logical_cpus());", "logical_cpus() is 2"},
	ir.ArgumentSize: {"print(args.count);", "the arguments are"},
	ir.Argument:     {"print(args[0]);", "the arguments are"},
	ir.Now:          {"print(os.Instant.now().elapsed().milliseconds());", "the clock"},
	ir.FiberNew:     {"async.run(() => {});", "stack"},
	ir.StackSize:    {"async.run(() => {});", "stack"},
	ir.Environment:  {`print(os.environment_variables().count);`, "the environment"},
	ir.ProcessID:    {"print(process.id());", "process.id() is"},
	ir.WallClock:    {"os.SystemTime.now();", "the system time"},
	ir.GivenInput:   {"io.File.stdin().read(Array<u8>(), 1);", "standard input"},
	ir.GivenPath:    {`io.File.open("absent");`, "present or absent"},
	ir.GivenKind:    {`io.File.open("absent");`, "present or absent"},
	ir.GivenFile:    {`io.File.open("intrinsics_test.go");`, "hold what they hold now"},
}

// TestNoSilentAnswers holds that whatever the machine answers is determined by the program,
// explored as a step, never asked under the checker, or listed as an assumption.
func TestNoSilentAnswers(t *testing.T) {
	for _, op := range declaredIntrinsics(t) {
		use, assumed := fixed[op]
		switch {
		case assumed:
			source := "import async; import io; import os; import process; import random; main(args: String[]) { " + use[0] + " }"
			program, diagnostics := compiler.CompileSource("fixed.pep", source, compiler.Options{})
			if program == nil {
				t.Errorf("%s: %s", op, diagnostics[0].Message)
				continue
			}
			if code, err := vm.Compile(program); err != nil || !code.Uses(op) {
				t.Errorf("%q does not use %s (%v)", use[0], op, err)
			}
			config := sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2, Args: []string{"fixed"}}
			report, err := explore.Explore(t.Context(), program, explore.Options{Config: config, Time: time.Minute, MaxMemory: 1 << 30})
			if err != nil || !strings.Contains(strings.Join(report.Assumptions, "\n"), use[1]) {
				t.Errorf("%s: the assumptions %q do not mention %q (%v)", op, report.Assumptions, use[1], err)
			}
		case !machine.Answers(op), slices.Contains(strings.Fields(determined+" "+modes), string(op)):
		default:
			t.Errorf("the machine answers %s by itself: explore it, or list what it assumes", op)
		}
	}
}

func declaredIntrinsics(t *testing.T) (ops []ir.Intrinsic) {
	paths, _ := filepath.Glob("../internal/ir/*.go")
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok {
				if name, ok := spec.Type.(*ast.Ident); ok && name.Name == "Intrinsic" && len(spec.Values) == 1 {
					ops = append(ops, ir.Intrinsic(strings.Trim(spec.Values[0].(*ast.BasicLit).Value, `"`)))
				}
			}
		}
	}
	if len(ops) < 100 {
		t.Fatalf("found only %d intrinsics", len(ops))
	}
	return ops
}
