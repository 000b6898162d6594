package linearize

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// A cell is the rules of a register, a counter, or one key of a set or map. A state
// is the value.
type cell struct {
	*problem
	classes []class
	writers map[int64][]classID // by the value that they set

	// For each value that only one call sets, when the last call that needs it starts.
	// It is math.MaxInt64 for the others.
	lastNeeded []int64

	least, most int64 // that a counter's pending calls can add, if they cannot wrap
	wraps       bool
}

func newCell(p *problem, classes []class) *cell {
	c := &cell{problem: p, classes: classes, writers: map[int64][]classID{}, wraps: p.canWrap()}
	for i, class := range classes {
		c.writers[class.operand] = append(c.writers[class.operand], classID(i))
		total := class.operand * int64(len(class.calls))
		c.least, c.most = c.least+min(0, total), c.most+max(0, total)
	}
	if p.model.Kind == Counter {
		return c
	}
	writes := make([]int32, len(p.values))
	c.lastNeeded = slices.Repeat([]int64{math.MinInt64}, len(p.values))
	for i, a := range p.actions {
		if a.guard == equal && !p.ops[i].Pending {
			c.lastNeeded[a.want] = max(c.lastNeeded[a.want], p.ops[i].Call)
		}
		if a.effect == sets {
			if writes[a.operand]++; writes[a.operand] > 1 {
				c.lastNeeded[a.operand] = math.MaxInt64
			}
		}
	}
	return c
}

// canWrap reports whether a sum of a counter's amounts might not fit 64 bits.
func (p *problem) canWrap() bool {
	limit := math.MaxInt64 / int64(2*len(p.actions)+2)
	return slices.ContainsFunc(p.actions, func(a action) bool { return a.operand > limit || a.operand < -limit })
}

func (a action) allows(at state) bool {
	return at.unknown || a.guard == always || (a.guard == equal) == (at.value == a.want)
}

func (a action) after(at state) state {
	if a.guard == equal {
		at = state{value: a.want}
	}
	if a.effect == sets {
		at = state{value: a.operand}
	} else if a.effect == adds && !at.unknown {
		at.value += a.operand
	}
	return at
}

func (c *cell) allows(at state, id callID) bool { return c.actions[id].allows(at) }

func (c *cell) move(s *search, from nodeID, id callID, to place) {
	s.visit(to, c.actions[id].after(s.nodes[from].state), from, id)
}

func (*cell) dooms(*search, nodeID, callID) bool { return false }

// harmless finds a call that changes no state in which it is legal. Moving it to the
// front of an order leaves every other call its state.
func (c *cell) harmless(at state, ready []callID) callID {
	for _, id := range ready {
		if a := c.actions[id]; a.effect == keeps && a.allows(at) {
			return id
		}
	}
	return noCall
}

// promise favours a call that needs the present value, then a write whose readers have
// all started, and then what the urgent call needs.
func (c *cell) promise(at state, id, urgent callID) int64 {
	switch a, u := c.actions[id], c.actions[urgent]; {
	case a.guard != always:
		return 0
	case a.effect == sets && c.lastNeeded[a.operand] <= c.ops[urgent].Return:
		return 1
	case id == urgent || !u.allows(at) && u.allows(a.after(at)):
		return 2
	}
	return 3
}

// helpers relies on pending calls being free to come later or never. Those ahead of a
// call that is legal without them can be dropped if it overwrites them, and otherwise
// moved behind it.
func (c *cell) helpers(at state, stuck []callID, free func(classID) bool) (found []classID) {
	if c.model.Kind == Counter {
		return c.classesWhere(free, func(pending action) bool {
			return slices.ContainsFunc(stuck, func(id callID) bool {
				// Amounts commute, and some amount of a sum has its sign.
				need := c.actions[id].want - at.value
				return c.wraps || (need > 0) == (pending.operand > 0) && c.least <= need-pending.operand && need-pending.operand <= c.most
			})
		})
	}
	if slices.ContainsFunc(stuck, func(id callID) bool { return c.actions[id].guard == differs }) {
		return c.classesWhere(free, func(pending action) bool { return pending.allows(at) && pending.operand != at.value })
	}
	var wanted []int64
	for _, id := range stuck {
		wanted = append(wanted, c.actions[id].want)
	}
	for listed := map[int64]bool{}; len(wanted) > 0; wanted = wanted[1:] {
		if listed[wanted[0]] {
			continue
		}
		listed[wanted[0]] = true
		for _, class := range c.writers[wanted[0]] {
			if a := c.classes[class].action; free(class) && a.allows(at) {
				found = append(found, class)
			} else if free(class) {
				wanted = append(wanted, a.want) // a compare_exchange, which others may lead to
			}
		}
	}
	return found
}

func (c *cell) classesWhere(free func(classID) bool, helps func(action) bool) (found []classID) {
	for i, class := range c.classes {
		if helps(class.action) && free(classID(i)) {
			found = append(found, classID(i))
		}
	}
	return found
}

func (c *cell) contents(at state) State {
	switch key := string(c.ops[0].Args[0]); {
	case c.model.Kind == Counter:
		return State{text: strconv.FormatInt(at.value, 10)}
	case c.model.Kind == Register || at.value == noValue:
		return State{text: string(c.values[at.value])}
	case c.model.Kind == Set:
		return State{text: key + "\t\n"}
	default:
		return State{text: key + "\t" + string(c.values[at.value]) + "\n"}
	}
}

// unwritten finds, in linear time, a call that saw a value before any call which could
// have written it began.
func (p *problem) unwritten() *Violation {
	writer := slices.Repeat([]callID{noCall}, len(p.values))
	for i, a := range slices.Backward(p.actions) {
		if a.effect == sets {
			writer[a.operand] = callID(i)
		}
	}
	for i, a := range p.actions {
		switch op := p.ops[i]; {
		case op.Pending || a.guard != equal || a.want == p.initial:
		case writer[a.want] == noCall:
			return p.blame(callID(i), "saw a value that was never written", []*Op{op})
		case p.ops[writer[a.want]].Call > op.Return:
			return p.blame(callID(i), "saw its value before that was written", []*Op{op, p.ops[writer[a.want]]})
		}
	}
	return nil
}

// unreachable finds a call that saw a total which no choice of the calls around it gives.
func (p *problem) unreachable() *Violation {
	for i, op := range p.ops {
		if !op.Pending && p.actions[i].guard == equal && (!isInteger(op.Result) || op.Result != Value(strconv.FormatInt(p.actions[i].want, 10))) {
			return p.blame(callID(i), "gave a result that is not a 64-bit integer", []*Op{op})
		}
	}
	if p.canWrap() {
		return nil
	}
	// By each tick, the gains and losses of the calls that have started and returned.
	type sums struct{ gains, losses int64 }
	r, unit := p.rank(), int64(0)
	started, returned := make([]sums, r.never+1), make([]sums, r.never+1)
	for i, a := range p.actions {
		amount := sums{max(0, a.operand), min(0, a.operand)}
		started[r.spans[i].from], returned[r.spans[i].to] = amount, amount
		for n := amount.gains - amount.losses; n != 0; {
			unit, n = n, unit%n
		}
	}
	for _, totals := range [][]sums{started, returned} {
		for t := 1; t < len(totals); t++ {
			totals[t] = sums{totals[t].gains + totals[t-1].gains, totals[t].losses + totals[t-1].losses}
		}
	}
	for _, id := range r.byReturn {
		a, surely, maybe := p.actions[id], returned[r.spans[id].from], started[r.spans[id].to]
		least, most := surely.gains+maybe.losses-min(0, a.operand), surely.losses+maybe.gains-max(0, a.operand)
		switch seen := a.want - p.initial; {
		case a.guard != equal:
		case seen < least || seen > most:
			total := strconv.FormatInt(p.initial+least, 10)
			if least < most {
				total = fmt.Sprintf("between %s and %d", total, p.initial+most)
			}
			return p.blame(id, "saw a wrong total, as the calls made by then give "+total, p.ops)
		case seen%cmp.Or(unit, 1) != 0:
			return p.blame(id, fmt.Sprintf("saw a total that steps of %d cannot give", unit), p.ops)
		}
	}
	return nil
}
