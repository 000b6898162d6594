package vm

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

// markDropping is held on a channel's cell from ir.Drops to ir.Dropped. Nobody awaits it.
const markDropping = 1 << 30

func (m *machine) reach(shape ir.Shape) {
	if !m.trial {
		m.Hazards.Add(Hazard{shape, m.userSpan()})
	}
}

// hazard compiles ir.Hazard and ir.Observe.
func (c *compiler) hazard(s *ir.Builtin) {
	name, args := c.constant(s.Args[0]).Text, s.Args[1:]
	switch event := ir.Event(name); {
	case s.Op == ir.Hazard:
		c.callback(nil, func(m *machine, _ []word) { m.reach(ir.Shape(name)) })
	case event == ir.Drops:
		c.callback(args[:1], func(m *machine, a []word) { m.hold(a[0], 0, markDropping) })
	case event == ir.Dropped:
		c.callback(args[:1], func(m *machine, a []word) { m.unhold(a[0], markDropping) })
	case event == ir.Calls:
		c.callback(args[:1], func(m *machine, a []word) {
			if m.findHold(a[0], markDropping) != 0 {
				m.reach(ir.LockedDrop)
			}
		})
	default:
		c.rehearseWait(event, args)
	}
}

// callback emits a call of run, which a trial of an action never gets to.
func (c *compiler) callback(args []ir.Operand, run func(m *machine, a []word)) {
	c.builtins = append(c.builtins, builtin{changes: true, run: func(m *machine, a []word) word {
		run(m, a)
		return 0
	}})
	scratch := c.allocate(1)
	first := c.arguments(args)
	c.useAll(first, args)
	c.emit(instr{op: opBuiltin, a: scratch, b: first, c: int32(len(c.builtins) - 1)}, 0)
}
