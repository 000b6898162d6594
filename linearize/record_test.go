package linearize

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"pepcheck/compiler/load"
	"pepcheck/compiler/lower"
	"pepcheck/compiler/native"
	"pepcheck/compiler/std"
	"pepcheck/compiler/types"
	"pepcheck/internal/source"
	"pepcheck/sched/rt/history"
)

// build returns the executable of a program in testdata.
func build(t testing.TB, name string, library fs.FS) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("built programs record no histories on Windows")
	}
	loaded, diagnostics := load.Load(filepath.Join("testdata", name), load.Config{Library: library})
	if loaded == nil {
		t.Fatal(diagnostics)
	}
	checked, diagnostics := types.Check(loaded)
	if source.HasErrors(diagnostics) {
		t.Fatal(diagnostics)
	}
	binary, err := native.Build(t.Context(), lower.Program(checked, checked.Main), native.Options{Mode: native.Quick})
	if err != nil {
		t.Fatal(err)
	}
	return binary.Path
}

// forms has a file name for each form of recording.
var forms = []string{"calls.jsonl", "calls" + history.CompactExtension}

// recorder returns a command that records, and the path of its history.
func recorder(t testing.TB, form, binary string, args ...string) (*exec.Cmd, string) {
	path := filepath.Join(t.TempDir(), form)
	cmd := exec.CommandContext(t.Context(), binary, args...)
	cmd.Env = append(cmd.Environ(), history.Variable+"="+path)
	return cmd, path
}

func runToEnd(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

// readRecorded reads a history, which must be well formed.
func readRecorded(t *testing.T, path string) *History {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	h, diagnostics := Parse(&source.File{Path: path, Text: string(text)})
	if len(diagnostics) > 0 {
		t.Fatal(diagnostics[0].Span.Position(), diagnostics[0].Message)
	}
	return h
}

// judgeRecorded reads a history that has a plain fault or few threads, and decides it.
// It sets no limit on memory, which the tests beside it could use up.
func judgeRecorded(t *testing.T, path string) (*History, []*Violation) {
	t.Helper()
	h := readRecorded(t, path)
	return h, Check(t.Context(), h, 0).Violations
}

// callsOn returns the calls on the channel with this label, in the order they began.
func callsOn(h *History, label string) (calls []*Op) {
	for _, o := range h.Objects {
		if strings.HasPrefix(o.Name, label+"#") {
			calls = append(calls, pointers(o)...)
		}
	}
	sortByCall(calls)
	return calls
}

// A million calls must each have a place in an order that the model accepts. The hunt
// for it is not complete, so a few rounds in a run may lack an order. No clock limits
// it, and TestStalledThreadsAreExplained holds it to seeded histories of this kind.
func TestRealChannelUnderStress(t *testing.T) {
	t.Parallel()
	binary := build(t, "stress.pep", std.Files)
	for round, legal, spared := 0, 0, 0; legal < 1_000_000; round++ {
		cmd, path := recorder(t, forms[round%len(forms)], binary, "20000")
		runToEnd(t, cmd)
		h := readRecorded(t, path)
		jobs := h.Objects[0]
		q, c := newFIFO(jobs.Model, partition(jobs)[0]), &checker{ctx: t.Context()}
		if v := q.refute(); v != nil {
			t.Fatalf("%v %s", v.Culprit, v.Reason)
		}
		if order, stuck, _ := c.witness(q); order != nil {
			replay(t, q, order)
			legal += len(order)
		} else if spared++; spared > 3 || c.refuteNear(q, stuck) != nil {
			t.Fatalf("after %d legal calls, no order gets past tick %d", legal, stuck)
		}
		calls := callsOn(h, "jobs")
		for _, m := range vocabulary[Channel].methods {
			if !slices.ContainsFunc(calls, func(op *Op) bool { return op.Method == m }) {
				t.Fatalf("no %s was recorded", m)
			}
		}
	}
}

// brokenLibrary has a channel with the fault that the program's second argument names.
func brokenLibrary(t *testing.T) fs.FS {
	library := fstest.MapFS{}
	err := fs.WalkDir(std.Files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			library[path] = &fstest.MapFile{}
			library[path].Data, err = fs.ReadFile(std.Files, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	channel := library["async/channel.pep"]
	text := string(channel.Data) + "\n_fault(name: __text): bool { return __text_equal(__argument(2), name); }\n"
	for place, more := range map[string]string{
		"count < capacity": ` + (_fault("overfill") as ulong)`,
		"__record_call(_cell, _capacity, _SEND, value);": `
			if (value % 100 == 2 && (_fault("lose") || _fault("reorder"))) { return _sent(true); }
			if (value % 100 == 42 && _fault("reorder")) { _put(_Parcel<T>(value - 40), true); }
			if (value % 100 == 42 && _fault("duplicate")) { _put(_Parcel<T>(value), true); }`,
	} {
		if !strings.Contains(text, place) {
			t.Fatalf("the channel no longer has %q, where this test breaks it", place)
		}
		text = strings.ReplaceAll(text, place, place+more)
	}
	channel.Data = []byte(text)
	return library
}

func TestBrokenChannelsAreCaught(t *testing.T) {
	t.Parallel()
	binary := build(t, "stress.pep", brokenLibrary(t))
	for _, fault := range []string{"reorder", "duplicate", "lose", "overfill"} {
		for _, form := range slices.Repeat(forms, 2) {
			cmd, path := recorder(t, form, binary, "2000", fault)
			runToEnd(t, cmd)
			if _, violations := judgeRecorded(t, path); len(violations) == 0 {
				t.Errorf("the fault %s is not caught in %s", fault, form)
			}
		}
	}
	// Without a fault nothing may be found.
	cmd, path := recorder(t, forms[0], binary, "2000", "none")
	runToEnd(t, cmd)
	if out := Check(t.Context(), readRecorded(t, path), 256<<20); len(out.Violations) > 0 {
		t.Errorf("no fault gives %v", out.Violations)
	}
}

// killWhen runs a program until the contents of its history satisfy done, and then kills it.
func killWhen(t *testing.T, form, binary, mode string, done func(contents string) bool) *History {
	t.Helper()
	cmd, path := recorder(t, form, binary, mode)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for contents := []byte(nil); !done(string(contents)); time.Sleep(time.Millisecond) {
		contents, _ = os.ReadFile(path) // it may not be there yet
	}
	if err := cmd.Process.Kill(); err != nil || cmd.Wait() == nil {
		t.Fatalf("the program had ended: %v", err)
	}
	h, violations := judgeRecorded(t, path)
	if len(violations) > 0 {
		t.Fatal(violations)
	}
	return h
}

func TestEndingsOfRecordedPrograms(t *testing.T) {
	t.Parallel()
	binary := build(t, "endings.pep", std.Files)
	for _, form := range forms {
		t.Run(form, func(t *testing.T) { testEndings(t, form, binary) })
	}
}

func testEndings(t *testing.T, form, binary string) {
	t.Run("deadlocked", func(t *testing.T) {
		h := killWhen(t, form, binary, "stuck", func(contents string) bool {
			h, _ := Parse(&source.File{Text: contents})
			return h != nil && h.Len() == 3
		})
		if calls := callsOn(h, "never"); len(calls) != 3 || calls[1].Result != calls[0].Args[0] || !calls[2].Pending {
			t.Errorf("got %v", calls)
		}
	})
	t.Run("killed at work", func(t *testing.T) {
		for range 5 {
			h := killWhen(t, form, binary, "busy", func(contents string) bool { return len(contents) > 1<<20 })
			if calls := callsOn(h, "numbers"); len(calls) < 2000 {
				t.Errorf("got %d calls", len(calls))
			}
		}
	})
	t.Run("tasks", func(t *testing.T) {
		cmd, path := recorder(t, form, binary, "tasks")
		runToEnd(t, cmd)
		h, violations := judgeRecorded(t, path)
		numbers := callsOn(h, "numbers")
		if len(violations) > 0 || len(callsOn(h, "never")) > 0 || len(numbers) != 2 || numbers[0].Client == numbers[1].Client {
			t.Errorf("got %v, %v and %v", violations, callsOn(h, "never"), numbers)
		}
	})
}

func TestDamagedCompactHistories(t *testing.T) {
	t.Parallel()
	cmd, path := recorder(t, forms[1], build(t, "endings.pep", std.Files), "tasks")
	runToEnd(t, cmd)
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	const size, kindAt, channelAt, versionAt = 32, 7, 8, 18
	call := size * int(callsOn(readRecorded(t, path), "numbers")[0].Line-1)
	with := func(at int, b byte) []byte { return slices.Replace(slices.Clone(whole), at, at+1, b) }
	for want, contents := range map[string][]byte{
		"cut short":          whole[:len(whole)-1],
		"record is damaged":  slices.Insert(slices.Clone(whole[:len(whole)-1]), call, '\r'), // as if it were text
		"another version":    with(versionAt, 2),
		"is damaged":         with(call+kindAt, 99),
		"no record declares": with(call+channelAt, 99),
		"no operations":      whole[:size],
	} {
		_, diagnostics := Parse(&source.File{Path: path, Text: string(contents)})
		if len(diagnostics) != 1 || !strings.Contains(diagnostics[0].Message, want) {
			t.Errorf("want %q, got %v", want, diagnostics)
		}
	}
}

// BenchmarkRecording runs a million values through a channel, without a history and
// with each form of one.
func BenchmarkRecording(b *testing.B) {
	binary := build(b, "pipeline.pep", std.Files)
	for _, shape := range [][]string{{"1", "1"}, {"16", "1"}, {"1024", "1"}, {"16", "4"}, {"1024", "4"}} {
		name := "capacity=" + shape[0] + "/pairs=" + shape[1] + "/"
		b.Run(name+"off", func(b *testing.B) {
			for b.Loop() {
				runToEnd(b, exec.CommandContext(b.Context(), binary, shape...))
			}
		})
		for _, form := range forms {
			b.Run(name+form, func(b *testing.B) {
				for b.Loop() {
					cmd, path := recorder(b, form, binary, shape...)
					runToEnd(b, cmd)
					b.StopTimer()
					if err := os.Remove(path); err != nil {
						b.Fatal(err)
					}
					b.StartTimer()
				}
			})
		}
	}
}
