package linearize

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"pepcheck/internal/source"
)

// judge gives the diagnostics and verdict for a history's text, one to a line.
func judge(ctx context.Context, text string) string {
	h, diagnostics := Parse(&source.File{Text: text})
	var lines []string
	for _, d := range diagnostics {
		lines = append(lines, fmt.Sprintf("%d: %s: %s", d.Span.Position().Line, d.Severity, d.Message))
	}
	if h != nil {
		report := Check(ctx, h, 0).Report(h)
		for _, f := range report.Findings {
			lines = append(lines, fmt.Sprintf("%d: %s", f.Line, f.Message))
		}
		lines = append(lines, string(report.Verdict))
	}
	return strings.Join(lines, "\n")
}

// examples are the files of testdata/histories.txtar. Each has a history, a line
// "==>" and what judge should say.
func examples(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "histories.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func TestExamples(t *testing.T) {
	for _, file := range examples(t) {
		text, want, _ := strings.Cut(strings.TrimSpace(string(file.Data)), "\n==>\n")
		for form, text := range map[string]string{"plain": text, "windows": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "classic Mac": strings.ReplaceAll(text, "\n", "\r")} {
			if got := judge(t.Context(), text); got != want {
				t.Errorf("%s, %s:\ngot  %s\nwant %s", file.Name, form, got, want)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	const start = `{"object": "x", "model": "register", "initial": `
	deep := strings.Repeat("[", 1000) + strings.Repeat("]", 1000)
	if got := judge(t.Context(), "{:process 0 :type :invoke :f :read :error "+deep+" :note \"\xe9\"}"); got != "verified" {
		t.Errorf("an unused field gives %q", got)
	}
	for text, want := range map[string]string{
		"":                                 "the history is empty",
		"[\n{\"object\": 1}\n]":            "each line must be one JSON object",
		"\xff\xfe{\x00":                    "not UTF-8",
		start + "\"\xe9\"}":                "not UTF-8",
		start + strings.Repeat("[", 1000):  "nested more than",
		start + strings.Repeat("1", 2<<20): "longer than",
		"{:process 0 :type :invoke :f :write :value " + deep + "}": "nested more than",
	} {
		if got := judge(t.Context(), text); !strings.Contains(got, "1: error: ") || !strings.Contains(got, want) {
			t.Errorf("%.60q: got %q, want %q", text, got, want)
		}
	}
	if _, diagnostics := Parse(&source.File{Text: strings.Repeat("x\n", 1000)}); len(diagnostics) != maxErrors {
		t.Errorf("got %d errors, want %d", len(diagnostics), maxErrors)
	}
}

// Whatever happens to one operation of a failing log, the rest must not pass without it.
func TestDamagedLogsNeverPass(t *testing.T) {
	const (
		start = "INFO  jepsen.util - 0\t:invoke\t:write\t1\nINFO  jepsen.util - 0\t:ok\t:write\t1\nINFO  jepsen.util - 1\t:invoke\t:read\tnil\n"
		last  = "INFO  jepsen.util - 1\t:ok\t:read\t2\n"
	)
	coloured := strings.ReplaceAll(start+last, ":ok", "\x1b[01;31m\x1b[K:ok\x1b[m\x1b[K")
	if got, want := judge(t.Context(), coloured), judge(t.Context(), start+last); got != want || !strings.HasSuffix(got, "bug") {
		t.Errorf("with colours got %q, and without %q", got, want)
	}
	for at := range len(last) {
		for _, noise := range []string{"\n", "\r", " ", "\u00a0", "\u200b", "\x18", "\x00", "\x1b[2J", "x", `"`, ";", ","} {
			for _, line := range []string{last[:at] + noise + last[at:], last[:at] + noise + last[at+1:]} {
				if got := judge(t.Context(), start+line); strings.HasSuffix(got, "verified") {
					t.Errorf("%q is dropped", line)
				}
			}
		}
	}
}

func TestEveryCutOfTheLastLine(t *testing.T) {
	const whole = `{"object": "x", "model": "register"}` + "\n" +
		`{"object": "x", "client": 0, "op": "load", "result": 1, "call": 1, "return": 2}` + "\n"
	const last = `{"object": "x", "client": 1, "op": "store", "args": ["é\u00e9"], "result": null, "call": 3, "return": 40}`
	for n := 1; n < len(last); n++ {
		got := judge(t.Context(), whole+last[:n])
		if !strings.HasPrefix(got, "3: warning: the last line is cut short") || !strings.HasSuffix(got, "bug") {
			t.Errorf("cut to %q: %s", last[:n], got)
		}
	}
}

func TestLinesInAnyOrder(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 6))
		o := smallFIFO(r)
		lines := slices.Collect(strings.Lines(jsonLines(o)))
		r.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		want := map[bool]string{true: "verified", false: "bug"}[agree(t, o)]
		if got := judge(t.Context(), strings.Join(lines, "")); !strings.HasSuffix(got, want) {
			t.Fatalf("got %s, want %s for\n%s", got, want, lines)
		}
	}
}

// TestEtcd checks Jepsen's histories of etcd, which ship with porcupine, against
// the verdicts of porcupine's own tests.
func TestEtcd(t *testing.T) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/anishathalye/porcupine").Output()
	if err != nil {
		t.Fatal(err)
	}
	legal := []int{2, 5, 7, 18, 25, 31, 38, 45, 48, 49, 51, 53, 56, 67, 75, 76, 80, 87, 92, 98, 100, 101, 102}
	for n := range 103 {
		if n == 95 {
			continue // an empty file
		}
		text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "test_data", "jepsen", fmt.Sprintf("etcd_%03d.log", n)))
		if err != nil {
			t.Fatal(err)
		}
		want := map[bool]string{true: "verified", false: "bug"}[slices.Contains(legal, n)]
		if got := judge(t.Context(), string(text)); !strings.HasSuffix(got, want) {
			t.Errorf("history %d: got %s, want %s", n, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, file := range examples(f) {
		text, _, _ := strings.Cut(string(file.Data), "==>")
		f.Add(text)
	}
	f.Add("\x00pepcheck history\x00\x01" + strings.Repeat("\x00", 20) + "\xff" + strings.Repeat("\x00", 31) + "\x01" + strings.Repeat("\x00", 24))
	f.Fuzz(func(t *testing.T, text string) {
		h, diagnostics := Parse(&source.File{Text: text})
		if (h == nil) != source.HasErrors(diagnostics) {
			t.Fatalf("history %v with diagnostics %v", h, diagnostics)
		}
		if h == nil {
			return
		}
		for _, o := range h.Objects {
			for _, op := range pointers(o) {
				if err := o.Model.Validate(op); err != nil || strings.ContainsAny(op.String(), "\t\n") {
					t.Fatalf("read the ill-formed call %q: %v", op, err)
				}
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		Check(ctx, h, 0).Report(h)
	})
}
