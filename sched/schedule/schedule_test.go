package schedule

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pepcheck/sched"
)

func sample() *Schedule {
	load := sched.Step{Thread: 1, Op: sched.Load, Choice: 2}
	ready := Hint{Line: 19, Object: "prêt \"1\" *2"}
	return &Schedule{
		Program: "../банк\n.pep", Hash: "6c62", Include: []string{"lib", ""}, Defines: []string{"FAST"}, Test: "moves",
		Config: sched.Config{
			Memory: sched.ReleaseAcquire, Clock: sched.IdleClock, CPUs: 3, Endless: true, Patience: 64,
			Args: []string{"bank", "a b"}, Env: map[string]string{"A": "1", "B=": "\r\n"},
			Stdin: []byte("\xff\x00é\n"),
		},
		Run: sched.Run{Kind: sched.Livelock, Cycle: 3, Steps: []sched.Step{
			{Op: sched.Spawn}, {Thread: sched.NoThread, Op: sched.Tick}, load, load, load,
		}},
		Hints: []Hint{{}, {}, ready, ready, ready},
	}
}

func encode(t testing.TB, s *Schedule) string {
	t.Helper()
	var text strings.Builder
	if err := s.Write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestRoundTrip(t *testing.T) {
	text := encode(t, sample())
	for name, variant := range map[string]string{
		"clean":            text,
		"CRLF and BOM":     "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"blank and spaces": "\n" + strings.ReplaceAll(text, "\n", " \n\n\t"),
		"comments":         "# from CI\n" + text + "# the end\n",
		"no last newline":  strings.TrimSpace(text),
	} {
		got, err := Read(strings.NewReader(variant))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if diff := cmp.Diff(sample(), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestRefusals(t *testing.T) {
	text := encode(t, sample())
	for _, c := range []struct{ text, want string }{
		{"", "the file is empty"},
		{"main(): int {}", "line 1: this is not a schedule"},
		{"\xff\xfep\x00e\x00", "UTF-16"},
		{strings.ReplaceAll(text, "\n", "\r"), "bare CR"},
		{strings.Repeat("x", maxLine+1), "longer than 4 MiB"},
		{strings.Replace(text, "schedule 2", "schedule 3", 1), "upgrade pepcheck"},
		{text[:strings.Index(text, "load")+2], "cut off"},
		{text[:strings.Index(text, "end 5")], "cut off"},
		{strings.Replace(text, "load 2", "load 1", 1), "checksum"},
		{strings.Replace(text, "0 spawn", "0 spwan", 1), `cannot read "0 spwan"`},
		{strings.Replace(text, "*3", "*2000000000", 1), "damaged"},
		{text + text, "more after"},
	} {
		_, err := Read(strings.NewReader(c.text))
		if invalid := (*Error)(nil); !errors.As(err, &invalid) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("Read(%.40q) = %v, want an *Error with %q", c.text, err, c.want)
		}
	}
}

func TestValidate(t *testing.T) {
	for want, spoil := range map[string]func(*Schedule){
		"names no program":     func(s *Schedule) { s.Program = "" },
		"memory model":         func(s *Schedule) { s.Config.Memory = "tso" },
		"kind of bug":          func(s *Schedule) { s.Kind = "race" },
		"does not fit":         func(s *Schedule) { s.Cycle = 6 },
		"has not been spawned": func(s *Schedule) { s.Steps[2].Thread = 2 },
		"tick steps":           func(s *Schedule) { s.Steps[1].Thread = 0 },
	} {
		s := sample()
		spoil(s)
		if err := s.Write(io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Write = %v, want %q", err, want)
		}
	}
}

func TestPathsSurviveAMove(t *testing.T) {
	t.Chdir(t.TempDir())
	stored := Relative(filepath.Join("old", "out", "a.schedule"), filepath.Join("old", "src", "a.pep"))
	if stored != "../src/a.pep" {
		t.Errorf("Relative = %q", stored)
	}
	if err := os.MkdirAll(filepath.Join("new", "out"), 0o777); err != nil {
		t.Fatal(err)
	}
	if got := Resolve(filepath.Join("new", "out", "a.schedule"), stored); got != filepath.Join("new", "src", "a.pep") {
		t.Errorf("Resolve = %q", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(encode(f, sample()))
	f.Fuzz(func(t *testing.T, text string) {
		// The parser is driven directly, because a mutation seldom keeps its checksum.
		p := newParser(strings.NewReader(text))
		if err := p.file(); err != nil && !errors.As(err, new(*Error)) {
			t.Fatalf("not an *Error: %v", err)
		}
		if p.schedule.Validate() != nil || len(p.schedule.Steps) > 1000 {
			return
		}
		again, err := Read(strings.NewReader(encode(t, &p.schedule)))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(&p.schedule, again); diff != "" {
			t.Errorf("writing and reading changed the schedule:\n%s", diff)
		}
	})
}

func BenchmarkMillionSteps(b *testing.B) {
	s := sample()
	s.Hints = nil
	for i := range 1_000_000 {
		s.Steps = append(s.Steps, sched.Step{Thread: sched.ThreadID(i & 1), Op: sched.Op(i % 7)})
	}
	var file bytes.Buffer
	for b.Loop() {
		if err := s.Write(&file); err != nil {
			b.Fatal(err)
		}
		if _, err := Read(&file); err != nil {
			b.Fatal(err)
		}
	}
}
