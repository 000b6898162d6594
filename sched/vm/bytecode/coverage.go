package bytecode

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"pepcheck/internal/source"
)

// Coverage records which lines and closures of the user's code have run, in any
// machine of the programs compiled with it. A search looks a little way ahead of
// what happens, so it can only err towards "has run".
type Coverage struct {
	mu  sync.Mutex
	ran map[source.Position]*atomic.Bool // a line has column 0
}

// cover emits an instruction that records reaching a line, or exactly this place.
func (c *compiler) cover(span source.Span, exactly bool) {
	coverage := c.Variant.Coverage
	if coverage == nil || c.scope.source.Library || !span.IsValid() || span.File.Library {
		return
	}
	at := span.Position()
	if strings.TrimSpace(span.File.Line(at.Line)) == "}" {
		return // only the clean-up of a block
	}
	if !exactly {
		at.Column = 0
	}
	coverage.mu.Lock()
	defer coverage.mu.Unlock()
	ran := coverage.ran[at]
	if ran == nil {
		if coverage.ran == nil {
			coverage.ran = map[source.Position]*atomic.Bool{}
		}
		ran = &atomic.Bool{}
		coverage.ran[at] = ran
	}
	scratch := c.allocate(1)
	c.emit(Instr{Op: OpBuiltin, A: scratch, B: scratch, C: c.builtinFor(Builtin{Op: CoverIntrinsic, Ran: ran})}, 0)
}

// Include takes what has run in another compilation of the same program as having run.
func (c *Coverage) Include(other *Coverage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for at, ran := range other.ran {
		if own := c.ran[at]; own != nil && ran.Load() {
			own.Store(true)
		}
	}
}

// Unreached returns the lines that have not run, and the closures that have not
// on lines that have, in order.
func (c *Coverage) Unreached() (places []source.Position) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for at, ran := range c.ran {
		line := c.ran[source.Position{Path: at.Path, Line: at.Line}]
		if !ran.Load() && (at.Column == 0 || line == nil || line.Load()) {
			places = append(places, at)
		}
	}
	slices.SortFunc(places, func(a, b source.Position) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return places
}
