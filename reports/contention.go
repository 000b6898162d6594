package reports

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"pepcheck/reports/result"
)

// How much of a trace the text shows. JSON has all of it.
const (
	shownLocks   = 20
	shownDetails = 5
	shownStacks  = 3
	shownFrames  = 12
	shownBlocked = 20
	barWidth     = 30
	nameWidth    = 40
)

type jsonContention struct {
	Version int `json:"version"`
	*result.Contention
}

// WriteContention shows a trace as JSON, or else as text.
func WriteContention(w io.Writer, format Format, c *result.Contention, opts Options) error {
	if format == JSON {
		return encodeJSON(w, jsonContention{JSONVersion, c})
	}
	return writeText(w, opts, (*printer).contention, c)
}

func (p *printer) contention(c *result.Contention) {
	p.overview(c)
	contended, _ := splitIdle(c.Locks)
	for _, lock := range first(contended, shownDetails) {
		p.lockDetails(&lock)
	}
	p.notes(c)
}

func (p *printer) notes(c *result.Contention) {
	for _, note := range c.Notes {
		p.paragraph()
		p.wrapped(hint.of("note: "), note)
	}
}

// overview is the part of the text that the live table shows too.
func (p *printer) overview(c *result.Contention) {
	p.line(strong.of(traced(c)))
	for _, loss := range c.Losses {
		p.line(caution.of("lost "+count(int64(loss.Events), "event")+": "), plain.of(loss.Cause))
	}
	p.hangs(c)
	contended, idle := splitIdle(c.Locks)
	if p.paragraph(); len(contended) == 0 && len(c.Deadlocks) == 0 {
		p.line(plain.of("No wait for a lock ended while it was traced."))
	}
	p.lockTable("CONTENDED", contended)
	p.lockTable("IDLE", idle)
	p.blockedTable(c.Blocked)
}

func traced(c *result.Contention) string {
	text := fmt.Sprintf("%s (pid %d), traced for %s", c.Command, c.PID, duration(c.Seconds))
	if c.Exited {
		text += " until it exited"
	}
	return text
}

func splitIdle(locks []result.Lock) (contended, idle []result.Lock) {
	if i := slices.IndexFunc(locks, func(l result.Lock) bool { return l.Idle }); i >= 0 {
		return locks[:i], locks[i:]
	}
	return locks, nil
}

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }

func created(lock *result.Lock) string {
	if lock.Location == nil {
		return ""
	}
	return place(*lock.Location)
}

// lockTitle tells apart the locks that have one name.
func lockTitle(lock *result.Lock) string {
	return lock.Name + " (" + strings.Join(nonEmpty(lock.Kind, created(lock)), ", ") + ")"
}

func (p *printer) lockTable(heading string, locks []result.Lock) {
	rows := [][]string{{heading, "KIND", "WAITS", "TOTAL", "P50", "P99", "MAX", "TIMEOUTS", "AT ONCE", "CREATED"}}
	for _, l := range first(locks, shownLocks) {
		rows = append(rows, []string{
			clip(l.Name, nameWidth), l.Kind, comma(l.Waits), brief(l.Total), brief(l.P50), brief(l.P99), brief(l.Max),
			comma(l.Timeouts), comma(l.Immediate), created(&l),
		})
	}
	p.grid("llrrrrrrrl", rows, len(locks))
}

// grid prints a heading and rows, of which there are total in all. Each column is
// aligned left or right, as its letter in align says.
func (p *printer) grid(align string, rows [][]string, total int) {
	if total == 0 {
		return
	}
	widths := make([]int, len(align))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	p.paragraph()
	for n, row := range rows {
		for i, cell := range row {
			if row[i] = padRight(cell, widths[i]); align[i] == 'r' {
				row[i] = padLeft(cell, widths[i])
			}
		}
		look := plain
		if n == 0 {
			look = strong
		}
		p.line(look.of(strings.TrimRight(strings.Join(row, "  "), " ")))
	}
	p.more("", total-(len(rows)-1))
}

func (p *printer) more(indent string, n int) {
	if n > 0 {
		p.line(faint.of(fmt.Sprintf("%sand %d more", indent, n)))
	}
}

func (p *printer) lockDetails(lock *result.Lock) {
	if lock.Waits == 0 {
		return
	}
	p.paragraph()
	p.line(strong.of(lockTitle(lock)))
	var most uint64
	for _, b := range lock.Histogram {
		most = max(most, b.Waits)
	}
	for _, b := range lock.Histogram {
		bar := strings.Repeat("█", int((b.Waits*barWidth+most-1)/most))
		p.line(plain.of(fmt.Sprintf("  < %s  %s ", padLeft(brief(b.Below), 6), padLeft(comma(b.Waits), len(comma(most))))), hint.of(bar))
	}
	p.stacks("waited in", lock, lock.Stacks)
	p.stacks("woken from", lock, lock.Wakers)
	if len(lock.Holders) > 0 {
		p.line(faint.of("  held since"))
	}
	for _, holder := range first(lock.Holders, shownStacks) {
		p.line(plain.of(shareText(lock, holder.Share) + place(holder.Location)))
	}
	p.more(spaces(4), len(lock.Holders)-shownStacks)
}

func (p *printer) stacks(heading string, lock *result.Lock, stacks []result.Stack) {
	if len(stacks) > 0 {
		p.line(faint.of("  " + heading))
	}
	for _, s := range first(stacks, shownStacks) {
		p.frames(shareText(lock, s.Share), s.Frames, s.Truncated)
	}
	p.more(spaces(4), len(stacks)-shownStacks)
}

func shareText(lock *result.Lock, share result.Share) string {
	percent := 100 * float64(share.Total) / float64(max(lock.Total, 1))
	return fmt.Sprintf("    %3.0f%%  %s  %s  ", percent, padLeft(brief(share.Total), 6),
		padLeft(count(int64(share.Waits), "wait"), len(count(int64(lock.Waits), "wait"))))
}

// frames prints a stack, with its first frame after a label and the rest below that.
func (p *printer) frames(label string, frames []result.Frame, truncated bool) {
	for _, f := range first(frames, shownFrames) {
		if strings.HasPrefix(f.Function, f.File+"+") { // it is named after its file
			f.File = ""
		}
		p.line(plain.of(label+f.Function+"  "), faint.of(place(f.Location)))
		label = spaces(width(label))
	}
	p.more(label, len(frames)-shownFrames)
	if truncated {
		p.line(plain.of(label), faint.of(cutShort))
	}
}

const cutShort = "[cut short]"

// frameText is a frame in one line, with its place if it has a line.
func frameText(f result.Frame) string {
	if f.Line == 0 {
		return f.Function
	}
	return f.Function + " " + place(f.Location)
}

func comma(n uint64) string { return humanize.Comma(int64(n)) }

// brief writes a time in three digits or so.
func brief(d time.Duration) string {
	if d == 0 {
		return "-"
	}
	value := float64(d)
	for _, unit := range []string{"ns", "µs", "ms"} {
		if value < 999.5 {
			return fmt.Sprintf("%.3g%s", value, unit)
		}
		value /= 1000
	}
	if value < 100 {
		return fmt.Sprintf("%.3gs", value)
	}
	return fmt.Sprintf("%.0fs", value)
}
