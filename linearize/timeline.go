package linearize

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// end is op's return time. A pending call can take effect after all others,
// which is the same as never.
func (op *Op) end() int64 {
	if op.Pending {
		return math.MaxInt64
	}
	return op.Return
}

// precedes is for an op that has returned.
func (op *Op) precedes(other *Op) bool {
	return op.Return < other.Call || op.turn < other.turn && op.Client == other.Client
}

// takeTurns numbers each client's calls in the order that it made them, which
// times alone do not give where a call starts as the one before it returns.
func (o *Object) takeTurns() {
	clients := map[string][]*Op{}
	for i := range o.Ops {
		op := &o.Ops[i]
		op.turn, op.tied, clients[op.Client] = 0, false, append(clients[op.Client], op)
	}
	for _, ops := range clients {
		if len(ops) > 1 {
			takeTurns(ops)
		}
	}
}

// takeTurns numbers one client's calls, which are in the order of their lines.
// Completed calls get even turns, and a pending one the odd turn after the last call
// that it follows. A client whose calls overlap is not one thread, and gets none.
//
// Only the lines can order calls that take no time at the same instant. They are
// believed if they agree with the times everywhere; otherwise such calls share a turn.
func takeTurns(ops []*Op) {
	byTime := func(a, b *Op) int { return cmp.Or(cmp.Compare(a.Call, b.Call), cmp.Compare(a.Return, b.Return)) }
	done := slices.DeleteFunc(slices.Clone(ops), func(op *Op) bool { return op.Pending })
	inOrder := slices.IsSortedFunc(done, byTime)
	if !inOrder {
		slices.SortFunc(done, byTime)
	}
	for i := 1; i < len(done); i++ {
		if done[i].Call < done[i-1].Return {
			return
		}
	}
	follow := func(op, before *Op, step int32) { op.turn, op.tied = before.turn+step, before.Return == op.Call }
	for i, op := range done {
		switch {
		case i == 0:
			op.turn = 2
		case !inOrder && byTime(op, done[i-1]) == 0:
			op.turn, op.tied = done[i-1].turn, done[i-1].tied
		default:
			follow(op, done[i-1], 2)
		}
	}
	inOrder = inOrder && slices.IsSortedFunc(ops, func(a, b *Op) int { return cmp.Compare(a.Call, b.Call) })
	above := 0 // completed calls on earlier lines
	for _, op := range ops {
		if !op.Pending {
			above++
			continue
		}
		n := sort.Search(len(done), func(i int) bool {
			return done[i].Return > op.Call || done[i].Call == op.Call && (!inOrder || i >= above)
		})
		if n > 0 {
			follow(op, done[n-1], 1)
		}
	}
}

// sortByCall puts last, of the calls that start together, those that wait for their
// turn, client by client.
func sortByCall(ops []*Op) {
	slices.SortFunc(ops, func(a, b *Op) int {
		switch {
		case a.Call != b.Call:
			return cmp.Compare(a.Call, b.Call)
		case a.tied && b.tied:
			return cmp.Or(cmp.Compare(a.Client, b.Client), cmp.Compare(a.turn, b.turn), cmp.Compare(a.Line, b.Line))
		case a.tied:
			return 1
		case b.tied:
			return -1
		}
		return cmp.Compare(a.Line, b.Line)
	})
}

// A callID indexes timeline.ops.
type callID int32

const noCall callID = -1

// A timeline is calls, sorted by sortByCall, with the order that they must keep.
type timeline struct {
	ops []*Op

	// For each call, those of its client's previous turn, if they return just as it
	// starts. It is nil if no call has any.
	ties [][]callID
}

func newTimeline(ops []*Op) timeline {
	t := timeline{ops: ops}
	if !slices.ContainsFunc(ops, func(op *Op) bool { return op.tied }) {
		return t
	}
	t.ties = make([][]callID, len(ops))
	type turns struct{ previous, latest []callID }
	clients := map[string]turns{}
	for i, op := range ops {
		c := clients[op.Client]
		if c.latest == nil || ops[c.latest[0]].turn != op.turn {
			c = turns{previous: c.latest}
		}
		if op.tied && c.previous != nil && ops[c.previous[0]].Return == op.Call {
			t.ties[i] = c.previous
		}
		if !op.Pending && op.turn > 0 {
			clients[op.Client] = turns{c.previous, append(c.latest, callID(i))}
		}
	}
	return t
}

// before lists the calls that precede one though the times do not show it.
func (t timeline) before(id callID) []callID {
	if t.ties == nil {
		return nil
	}
	return t.ties[id]
}

// inTurn reports whether all that before lists are placed.
func (t timeline) inTurn(id callID, placed []bool) bool {
	return !slices.ContainsFunc(t.before(id), func(b callID) bool { return !placed[b] })
}

// allows reports whether order has each completed call once, perhaps with pending
// ones, and none ahead of a call that precedes it.
func (t timeline) allows(order []callID) bool {
	placed, started := make([]bool, len(t.ops)), int64(math.MinInt64)
	for _, id := range order {
		if started = max(started, t.ops[id].Call); placed[id] || t.ops[id].end() < started || !t.inTurn(id, placed) {
			return false
		}
		placed[id] = true
	}
	for id, op := range t.ops {
		if !placed[id] && !op.Pending {
			return false
		}
	}
	return true
}

// A tick is the rank of a call or return among all those of a timeline. It also
// names the gap up to the next tick, so a call takes effect in one of the gaps of its span.
type tick int32

// A span is the gaps from, from+1, ..., to-1.
type span struct{ from, to tick }

func (s span) overlaps(t span) bool { return max(s.from, t.from) < min(s.to, t.to) }

// A ranking is a timeline's calls as spans. Where one span ends before another
// starts, its call precedes the other. The converse fails only at an instant when
// several clients wait for their turns, as spans can keep the order of just one.
type ranking struct {
	spans    []span
	byReturn []callID // the completed calls
	never    tick     // after every other tick
}

func (t timeline) rank() ranking {
	type returned struct {
		at int64
		id callID
	}
	returns := make([]returned, 0, len(t.ops))
	for i, op := range t.ops {
		if !op.Pending {
			returns = append(returns, returned{op.Return, callID(i)})
		}
	}
	slices.SortFunc(returns, func(a, b returned) int { return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.id, b.id)) })
	r := ranking{make([]span, len(t.ops)), make([]callID, 0, len(returns)), tick(len(t.ops) + len(returns) + 1)}
	now := tick(0)
	finish := func(id callID) {
		if r.spans[id].to == r.never {
			r.spans[id].to, r.byReturn = now, append(r.byReturn, id)
			now++
		}
	}
	last := 0 // of the calls that start at this instant
	for i, op := range t.ops {
		for ; len(returns) > 0 && returns[0].at < op.Call; returns = returns[1:] {
			finish(returns[0].id)
		}
		for last+1 < len(t.ops) && t.ops[last+1].Call <= op.Call {
			last++
		}
		if op.tied && op.Client == t.ops[last].Client { // so only its own later calls are held back
			for _, id := range t.before(callID(i)) {
				finish(id)
			}
		}
		r.spans[i] = span{now, r.never}
		now++
	}
	for _, rest := range returns {
		finish(rest.id)
	}
	return r
}
