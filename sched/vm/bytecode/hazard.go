package bytecode

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"pepcheck/internal/ir"
	"pepcheck/internal/source"
)

// A Hazard is a place in the user's code at which a run has reached a shape.
type Hazard struct {
	Shape ir.Shape
	Span  source.Span
}

// Hazards is a set that all the machines of one Program add to. Local code is run at
// least once by any search that covers it, so they need no place in states or outcomes.
type Hazards struct {
	mu      sync.Mutex
	reached map[Hazard]bool
}

// Add records a hazard, unless it has no place.
func (h *Hazards) Add(hazard Hazard) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.reached == nil {
		h.reached = map[Hazard]bool{}
	}
	if hazard.Span.IsValid() {
		h.reached[hazard] = true
	}
}

// List returns the hazards in source order.
func (h *Hazards) List() []Hazard {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.SortedFunc(maps.Keys(h.reached), func(a, b Hazard) int {
		return cmp.Or(cmp.Compare(a.Span.File.Path, b.Span.File.Path), cmp.Compare(a.Span.Start, b.Span.Start), cmp.Compare(a.Shape, b.Shape))
	})
}

// Covers reports whether h has every hazard of other.
func (h *Hazards) Covers(other *Hazards) bool {
	own := h.List()
	return !slices.ContainsFunc(other.List(), func(hazard Hazard) bool { return !slices.Contains(own, hazard) })
}

// hazard compiles ir.Hazard and ir.Observe.
func (c *compiler) hazard(s *ir.Builtin) {
	name := c.constant(s.Args[0]).Text
	if event := ir.Event(name); event != ir.Sleeps && event != ir.Wakes || c.Variant.Rehearsal {
		c.callBuiltin(Builtin{Op: s.Op, Name: name}, nil, s.Args[1:])
	}
}

// keptLocals returns the variables of the current function that a rehearsal keeps alive.
func (c *compiler) keptLocals() (kept []*ir.Local) {
	if f := c.scope.source; c.Variant.Rehearsal && !f.Library {
		for _, local := range f.Locals {
			if !local.ByRef && (local.Scope.IsValid() || local.ID < len(f.Params)) && slices.Contains(c.words(local.Type), true) {
				kept = append(kept, local)
			}
		}
	}
	return kept
}

// clearKept starts a function, so that a kept variable never holds stray bits.
func (c *compiler) clearKept() {
	for _, local := range c.keptLocals() {
		for i := 0; i < len(c.words(local.Type)) && local.ID >= len(c.scope.source.Params); i++ {
			c.emit(Instr{Op: OpImmediate, A: c.register(local) + int32(i)}, 1)
		}
	}
}

// keepAcross follows a call, and makes the variables that are in scope live during it.
func (c *compiler) keepAcross(at source.Span) {
	kept := c.keptLocals()
	for _, local := range kept {
		if in := local.Scope; local.ID < len(c.scope.source.Params) || in.File == at.File && in.Start <= at.Start && at.Start < in.End {
			c.use(c.register(local), c.words(local.Type))
		}
	}
	if kept != nil {
		c.land(c.emit(Instr{Op: OpJump}, 0))
	}
}
