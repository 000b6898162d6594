package console_test

import (
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"

	"pepcheck/sched"
	"pepcheck/trace/debug/console"
	"pepcheck/trace/internal/tracetest"
)

// A screen acts out cues in turn, each within the write that completes its text.
type screen struct {
	text strings.Builder
	from int
	cues []cue
}

type cue struct {
	text string
	act  func()
}

func (s *screen) Write(text []byte) (int, error) {
	s.text.Write(text)
	if len(s.cues) > 0 && strings.Contains(s.text.String()[s.from:], s.cues[0].text) {
		s.cues[0].act()
		s.from, s.cues = s.text.Len(), s.cues[1:]
	}
	return len(text), nil
}

func TestAnInterruptIsForTheCommandEnteredBeforeIt(t *testing.T) {
	session, _ := tracetest.Compile(t, "a.pep", `import async;
const count = async.Atomic<int>(0);
main(): int {
    for (var i in 0..90000) {
        count.fetch_add(1);
    }
    return 0;
}`).Debug(t, sched.Run{})
	keys, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = keys.Close(), terminal.Close() }()
	interrupts := make(chan os.Signal, 1)
	interrupt := func() { interrupts <- os.Interrupt }
	enter := func(line string) cue { return cue{"(pepcheck) ", func() { _, _ = keys.WriteString(line + "\r") }} }
	s := &screen{cues: []cue{
		enter("break 5 if i < 0"), // slow enough to be interrupted
		enter("continue"),
		{"continue\r\n", interrupt}, // the line is still being read
		enter("clear"),
		{"(pepcheck) ", func() { interrupt(); enter("continue").act() }},
		enter("quit"),
	}}
	if err := console.New(session, s).Run(t.Context(), terminal, interrupts); err != nil {
		t.Fatal(err)
	}
	first, second, _ := strings.Cut(s.text.String(), "clear")
	if len(s.cues) > 0 || !strings.Contains(first, "paused") || !strings.Contains(second, "exit status 0") {
		t.Errorf("got:\n%s", &s.text)
	}
}
