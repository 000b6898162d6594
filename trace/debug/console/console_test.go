package console_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pepcheck/sched"
	"pepcheck/trace/debug/console"
	"pepcheck/trace/internal/tracetest"
)

// TestTranscripts runs the commands of the transcript at the end of each program.
// One whose first line expects a bug is debugged along that bug's schedule.
func TestTranscripts(t *testing.T) {
	tracetest.Each(t, "testdata/*.pep", func(t *testing.T, path string) {
		text, want := tracetest.Expectation(tracetest.Read(t, path))
		p, run := tracetest.Compile(t, filepath.Base(path), text), sched.Run{}
		if strings.HasPrefix(text, "# expect:") {
			run = p.Witness(t)
		}
		var commands, got strings.Builder
		for line := range strings.Lines(want) {
			if command, found := strings.CutPrefix(line, "(pepcheck) "); found {
				commands.WriteString(command)
			}
		}
		session, first := p.Debug(t, run)
		c := console.New(session, &got)
		if err := c.Show(first, nil); err != nil {
			t.Fatal(err)
		}
		if err := c.Run(t.Context(), strings.NewReader(commands.String()), make(chan os.Signal)); err != nil {
			t.Fatal(err)
		}
		tracetest.Expect(t, path, got.String())
	})
}

func TestComplete(t *testing.T) {
	text, _ := tracetest.Expectation(tracetest.Read(t, "testdata/deadlock.pep"))
	p := tracetest.Compile(t, "deadlock.pep", text)
	session, _ := p.Debug(t, p.Witness(t))
	c := console.New(session, new(strings.Builder))
	c.Execute(t.Context(), "continue")
	for _, test := range [][]string{
		{"rev", "reverse-continue ", "reverse-continue"},
		{"thr", "thread", "thread", "threads"},
		{"break d", "break deadlock.pep:", "deadlock.pep:"},
		{"p 1 + am", "p 1 + amount", "amount"},
		{"print s", "print s", "s", "savings", "source"},
		{"switch se", "switch second", "second"},
		{"quit n", "quit n"},
	} {
		if line, candidates := c.Complete(test[0]); line != test[1] || !slices.Equal(candidates, test[2:]) {
			t.Errorf("%q: got %q %q", test[0], line, candidates)
		}
	}
}
