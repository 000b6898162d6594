package reports

import (
	"fmt"
	"io"
	"sync"
	"time"

	"pepcheck/reports/result"
)

const (
	progressDelay    = 300 * time.Millisecond // a search that ends sooner shows no line
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// Progress is a line on a terminal that shows how a search is going. Its
// methods may be called from any goroutine. A nil *Progress shows nothing.
type Progress struct {
	mu      sync.Mutex
	out     io.Writer
	columns int
	next    time.Time // the line is not drawn again before this
	drawn   bool
}

// NewProgress returns a progress line for a terminal of the given width.
func NewProgress(terminal io.Writer, columns int) *Progress {
	return &Progress{out: terminal, columns: columns, next: time.Now().Add(progressDelay)}
}

// Update redraws the line, unless it was drawn a moment ago.
func (p *Progress) Update(label string, stats result.Stats) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if now.Before(p.next) {
		return
	}
	p.next, p.drawn = now.Add(progressInterval), true
	// A line that filled the last column would wrap, and could not be erased.
	_, _ = fmt.Fprint(p.out, eraseLine, clip(label+": "+effort(stats), p.columns-1))
}

// Clear erases the line, so that results can take its place.
func (p *Progress) Clear() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		_, _ = fmt.Fprint(p.out, eraseLine)
	}
	p.drawn = false
}
