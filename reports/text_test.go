package reports

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pepcheck/reports/result"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

func render(t testing.TB, format Format, r *result.Report, opts Options) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, format, r, opts); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func renderSuite(t *testing.T, format Format, s *result.Suite) string {
	t.Helper()
	var out strings.Builder
	if err := WriteSuite(&out, format, s, Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestText(t *testing.T) {
	for name, got := range map[string]string{
		"deadlock":     render(t, Text, deadlockReport(), Options{}),
		"narrow":       render(t, Text, deadlockReport(), Options{Width: 44}),
		"rounds":       render(t, Text, roundsReport(200), Options{}),
		"ring":         render(t, Text, ringReport(24, 0), Options{Width: 80}),
		"livelock":     render(t, Text, livelockReport(), Options{}),
		"replay":       render(t, Text, roundsReport(1), Options{Replay: true}),
		"proof":        render(t, Text, proofReport(), Options{}),
		"inconclusive": render(t, Text, inconclusiveReport(), Options{}),
		"rejected":     render(t, Text, rejectedReport(), Options{}),
		"suite":        renderSuite(t, Text, mixedSuite()),
	} {
		golden(t, name, got)
	}
}

// golden expects a view to be as its file in testdata.
func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".txt")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

func TestUsersTextCannotSteerTheTerminal(t *testing.T) {
	for _, opts := range []Options{{}, {Replay: true}, {Width: 1}} {
		text := render(t, Text, unrulyReport(), opts)
		if strings.ContainsAny(text, "\x1b\r\x00\u202e") || strings.Contains(text, "\x9b") {
			t.Errorf("raw control characters in %q", text)
		}
		if !strings.Contains(text, `\x1b[2J\r\x00\x9b\u202e`) {
			t.Errorf("control characters are not spelt out in %q", text)
		}
	}
}

func TestColourChangesNothingElse(t *testing.T) {
	coloured := render(t, Text, deadlockReport(), Options{Color: true})
	if !strings.HasPrefix(coloured, "\x1b[1;31mdeadlock") {
		t.Errorf("the verdict is not bold and red: %q", coloured)
	}
	stripped := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, "")
	if diff := cmp.Diff(render(t, Text, deadlockReport(), Options{}), stripped); diff != "" {
		t.Error(diff)
	}
}

func TestFindingsFitTheTerminal(t *testing.T) {
	for _, columns := range []int{60, 80, 120} {
		for _, r := range []*result.Report{deadlockReport(), roundsReport(5000), ringReport(5, 3), ringReport(50, 100)} {
			text := render(t, Text, r, Options{Width: columns})
			lines := strings.Split(text, "\n")
			if len(lines) > 64 {
				t.Errorf("%d lines:\n%s", len(lines), text)
			}
			for _, line := range lines {
				if width(line) > columns && !strings.HasPrefix(line, "Replay it") {
					t.Errorf("wider than %d columns: %s", columns, line)
				}
			}
		}
	}
}

func randomSteps(random *rand.Rand, depth int) []result.Step {
	var steps []result.Step
	for range 1 + random.IntN(5) {
		part := []result.Step{step(string(rune('a'+random.IntN(3))), "load", "x", 1+random.IntN(4))}
		if depth > 0 && random.IntN(2) == 0 {
			part = randomSteps(random, depth-1)
		}
		for range 1 + random.IntN(2)*random.IntN(8) {
			steps = append(steps, part...)
		}
	}
	return steps
}

// Rows must account for each step once, and say only what is true of those they hide.
func TestShortenedRowsAreFaithful(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	folds, gaps := 0, 0
	for range 500 {
		steps := randomSteps(random, 3)
		odd := random.IntN(len(steps))
		steps[odd].Remark = "stale"
		deciding := random.IntN(len(steps))
		rows := rowsOf(&result.Finding{
			Steps: steps, NeedSteps: []int{odd + 1}, Causes: []result.Cause{{Steps: []result.CauseStep{{Number: deciding + 1}}}},
		}, screenful)
		if len(rows) > screenful {
			t.Fatalf("%d rows", len(rows))
		}
		next := 0
		for _, r := range rows {
			if r.first != next {
				t.Fatalf("a row starts at step %d, want %d", r.first, next)
			}
			next = r.end()
			if r.hidden == 0 {
				continue
			}
			if r.first <= odd && odd < next || r.first <= deciding && deciding < next || next == len(steps) {
				t.Fatalf("row %+v hides the stale read %d, the deciding step %d or the last step", r, odd, deciding)
			}
			if r.period == 0 {
				gaps++
				continue
			}
			folds++
			for i := r.first; i < next; i++ {
				if steps[i].Line != steps[i-r.period].Line || r.hidden%r.period != 0 {
					t.Fatalf("step %d does not repeat the one %d before it", i, r.period)
				}
			}
		}
		if next != len(steps) {
			t.Fatalf("the rows end at step %d of %d", next, len(steps))
		}
	}
	if folds == 0 || gaps == 0 {
		t.Errorf("the runs gave %d folds and %d gaps", folds, gaps)
	}
}

func TestProgressIsErased(t *testing.T) {
	var out strings.Builder
	p := NewProgress(&out, 24)
	p.next = time.Now().Add(time.Hour)
	p.Update("early", result.Stats{States: 1})
	p.Clear()
	p.next = time.Time{}
	p.Update("a\x1b", result.Stats{States: 1234567, Seconds: 2})
	p.Clear()
	if want := eraseLine + `a\x1b: 1,234,567 state…` + eraseLine; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func BenchmarkMillionSteps(b *testing.B) {
	r := roundsReport(1_000_000 / 6)
	for b.Loop() {
		render(b, Text, r, Options{})
	}
}
