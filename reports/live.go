package reports

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"

	"pepcheck/reports/result"
)

// A Live is the table of a running trace, redrawn in place on a terminal. It is
// safe for concurrent use.
type Live struct {
	mutex    sync.Mutex
	terminal io.Writer
	drawn    int  // lines of the table that are on the screen
	midLine  bool // other output has left the cursor inside a line
}

// NewLive returns a table that is not drawn yet.
func NewLive(terminal io.Writer) *Live { return &Live{terminal: terminal} }

// Update draws as much of a trace as fits the terminal's rows and opts.Width.
func (l *Live) Update(c *result.Contention, rows int, opts Options) {
	var text strings.Builder
	p := newPrinter(&text, opts)
	p.overview(c)
	p.notes(c)
	_ = p.flush() // a Builder does not fail
	// The cursor can only go back over lines that neither wrapped nor scrolled away.
	lines := first(strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n"), max(rows-1, 1))
	const noWrap, wrap = "\x1b[?7l", "\x1b[?7h"

	l.mutex.Lock()
	defer l.mutex.Unlock()
	start := l.eraser()
	if l.midLine {
		start, l.midLine = "\n", false
	}
	_, _ = io.WriteString(l.terminal, start+noWrap+strings.Join(lines, "\n")+wrap+"\n")
	l.drawn = len(lines)
}

// eraser returns what takes the table off the screen, and counts it as gone.
func (l *Live) eraser() string {
	lines := l.drawn
	if l.drawn = 0; lines == 0 {
		return ""
	}
	return fmt.Sprintf("\r\x1b[%dA\x1b[J", lines)
}

// Write puts other output where the table was. The next Update draws below it.
func (l *Live) Write(output []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	_, _ = io.WriteString(l.terminal, l.eraser())
	if len(output) > 0 {
		l.midLine = !bytes.HasSuffix(output, []byte("\n"))
	}
	return l.terminal.Write(output)
}

// Clear erases the table.
func (l *Live) Clear() { _, _ = l.Write(nil) }
