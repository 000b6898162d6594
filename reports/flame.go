package reports

import (
	"bufio"
	_ "embed" // the flame graph's script
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"pepcheck/reports/result"
)

//go:embed page/flame.js
var flameScript string

// callPath returns the names of a stack from the outermost call to the lock.
func callPath(lock *result.Lock, stack *result.Stack) (names []string) {
	if stack.Truncated {
		names = append(names, cutShort)
	}
	for _, f := range slices.Backward(stack.Frames) {
		names = append(names, frameText(f))
	}
	return allVisible(append(names, lockTitle(lock)))
}

// waitClass is how the formats for other tools keep idle waits apart.
func waitClass(idle bool) string {
	if idle {
		return "idle"
	}
	return "contention"
}

// WriteFolded writes a line for each waiting stack, as flamegraph.pl and
// speedscope read them: the class of the wait, the calls and the lock, and then
// the time in microseconds.
func WriteFolded(w io.Writer, c *result.Contention) error {
	out := bufio.NewWriter(w) // Flush reports the first error
	for _, lock := range c.Locks {
		for _, stack := range lock.Stacks {
			_, _ = out.WriteString(waitClass(lock.Idle))
			for _, name := range callPath(&lock, &stack) {
				_, _ = out.WriteString(";" + strings.ReplaceAll(name, ";", ","))
			}
			_, _ = fmt.Fprintf(out, " %d\n", stack.Total.Microseconds())
		}
	}
	return out.Flush()
}

type (
	flamePage struct {
		Title  string   `json:"title"`
		Hangs  []hang   `json:"hangs"`
		Graphs []*flame `json:"graphs"`
		Text   string   `json:"text"`
	}
	// A hang is a deadlock or a stalled worker, with which the page begins.
	hang struct {
		Kind    string `json:"kind"`
		Summary string `json:"summary"`
		Detail  string `json:"detail"`
	}
	// A flame is a box of a flame graph, with those below it.
	flame struct {
		Name     string   `json:"name"`
		Total    int64    `json:"total"`
		Cost     string   `json:"cost"`
		Children []*flame `json:"children"`

		share  result.Share
		byName map[string]*flame
	}
)

// newFlame returns the graph of some stacks of each lock.
func newFlame(title string, locks []result.Lock, stacks func(*result.Lock) []result.Stack) *flame {
	root := &flame{Name: title}
	for _, lock := range locks {
		for _, stack := range stacks(&lock) {
			root.add(callPath(&lock, &stack), stack.Share)
		}
	}
	return root
}

func (f *flame) add(path []string, share result.Share) {
	f.share.Waits += share.Waits
	f.share.Total += share.Total
	f.Total, f.Cost = int64(f.share.Total), brief(f.share.Total)+" in "+count(int64(f.share.Waits), "wait")
	if len(path) == 0 {
		return
	}
	if f.byName == nil {
		f.byName = map[string]*flame{}
	}
	if f.byName[path[0]] == nil {
		f.byName[path[0]] = &flame{Name: path[0]}
		f.Children = append(f.Children, f.byName[path[0]])
	}
	f.byName[path[0]].add(path[1:], share)
}

// keepers returns the stacks that ended the waits for a lock. Of the waits of tasks only
// the place is known where the holder had locked, which then stands in for them all.
func keepers(lock *result.Lock) (stacks []result.Stack) {
	var woken, held time.Duration
	for _, waker := range lock.Wakers {
		woken += waker.Total
	}
	for _, holder := range lock.Holders {
		held += holder.Total
		stacks = append(stacks, result.Stack{Share: holder.Share, Frames: []result.Frame{{Function: "held since", Location: holder.Location}}})
	}
	if 2*woken >= held {
		return lock.Wakers
	}
	return stacks
}

// WriteContentionHTML writes a trace as one page that needs no network: what hangs,
// flame graphs, and the text.
func WriteContentionHTML(w io.Writer, c *result.Contention) error {
	contended, idle := splitIdle(c.Locks)
	waiters := func(l *result.Lock) []result.Stack { return l.Stacks }
	graphs := []*flame{
		newFlame("Who waited for a lock", contended, waiters),
		newFlame("Who kept them waiting", contended, keepers),
		newFlame("Who was idle", idle, waiters),
	}
	page := flamePage{
		Title:  Visible(traced(c)),
		Graphs: slices.DeleteFunc(graphs, func(f *flame) bool { return f.Total == 0 }),
		Text:   asText(func(p *printer) { p.contention(c) }),
	}
	for _, d := range c.Deadlocks {
		page.Hangs = append(page.Hangs, hang{"Deadlock", Visible(DeadlockSummary(d)), asText(func(p *printer) { p.deadlockedWaits(d) })})
	}
	for _, s := range c.Stalls {
		page.Hangs = append(page.Hangs, hang{"Stalled", Visible(stallSummary(s)), asText(func(p *printer) { p.frames("", s.Frames, false) })})
	}
	return writePage(w, page.Title, page.Text, flameScript, page)
}
