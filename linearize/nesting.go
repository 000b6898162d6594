package linearize

import (
	"cmp"
	"slices"
)

// A stack whose values are distinct needs no search. A value is surely inside from
// the return of its push to the start of its pop. Where such stays join into one
// stretch, the stack is never empty, so one value lies at the bottom throughout: its
// push must start before the stretch, and its pop return after it. If there is none,
// the history is illegal. If there is, pushing it just before and popping it just after
// hinders no other call, so it can be taken out and the rest judged alone.

// movers are the calls that move one value of a stack.
type movers struct {
	pushes, pops int32
	push, pop    callID // the last of each, or noCall
}

func (p *problem) movers() []movers {
	all := slices.Repeat([]movers{{push: noCall, pop: noCall}}, len(p.values))
	for i, a := range p.actions {
		if a.effect == pushes {
			all[a.operand].push = callID(i)
			all[a.operand].pushes++
		} else if a.effect == pops && a.guard == equal {
			all[a.want].pop = callID(i)
			all[a.want].pops++
		}
	}
	return all
}

// A stay is a value's time on the stack.
type stay struct {
	push, pop callID // pop is noCall if no call is known to have taken it
	in, out   span
}

// A nesting is a stack's history, indexed for the dedicated check.
type nesting struct {
	*problem
	ranking
	popped, left []stay
	empties      []callID // the pops that found no value
	mayPop       []callID // the pending ones
}

func (c *checker) stack(p *problem) (*Violation, error) {
	n := &nesting{problem: p, ranking: p.rank()}
	if v := n.unpushed(); v != nil {
		return v, nil
	}
	if n.index() {
		if v, order, err := n.decide(c); v != nil || err != nil || order != nil && n.proves(order) {
			return v, err
		}
	}
	return c.general(p, c.limit)
}

// unpushed finds a value that came out more often than it had gone in.
func (n *nesting) unpushed() *Violation {
	inside, next := make([]int32, len(n.values)), 0
	for _, id := range n.byReturn {
		for ; next < len(n.ops) && n.spans[next].from < n.spans[id].to; next++ {
			if a := n.actions[next]; a.effect == pushes {
				inside[a.operand]++
			}
		}
		a := n.actions[id]
		if a.effect != pops {
			continue
		}
		if inside[a.want]--; inside[a.want] < 0 {
			reason := "returned its value before that was pushed"
			if m := n.movers()[a.want]; m.pushes == 0 {
				reason = "returned a value that was never pushed"
			} else if m.pushes < m.pops {
				reason = "returned a value more often than it was pushed"
			}
			value := n.values[a.want]
			return n.blame(id, reason, slices.DeleteFunc(slices.Clone(n.ops), func(op *Op) bool { return cmp.Or(op.Args[0], op.Result) != value }))
		}
	}
	return nil
}

// index reports whether the values are distinct.
func (n *nesting) index() bool {
	for _, m := range n.movers() {
		switch {
		case m.pushes > 1:
			return false
		case m.pop != noCall:
			n.popped = append(n.popped, stay{m.push, m.pop, n.spans[m.push], n.spans[m.pop]})
		case m.push != noCall && !n.ops[m.push].Pending:
			n.left = append(n.left, stay{m.push, noCall, n.spans[m.push], span{n.never, n.never + 1}})
		}
	}
	for i, a := range n.actions {
		if a.effect == keeps {
			n.empties = append(n.empties, callID(i))
		} else if a.effect == pops && n.ops[i].Pending {
			n.mayPop = append(n.mayPop, callID(i))
		}
	}
	return true
}

// decide returns a violation, or an order that is legal as far as spans can tell. With
// pending pops it may find neither.
func (n *nesting) decide(c *checker) (*Violation, []callID, error) {
	if len(n.mayPop) == 0 || len(n.left) == 0 {
		return n.nest(c, slices.Concat(n.popped, n.left))
	}
	// To refute, let the first pending pop take any number of values.
	lenient := slices.Concat(n.left, n.popped)
	for i := range n.left {
		lenient[i].out.from = n.spans[n.mayPop[0]].from
	}
	if v, _, err := n.nest(c, lenient); v != nil || err != nil {
		return v, nil, err
	}
	// To prove, give the first pending pops to the values that must go first.
	gone := n.mustGo()
	if len(gone) > len(n.mayPop) {
		const reason = "added a value that later calls show to be gone, though no pop returned it and too few are pending"
		return n.blame(gone[len(n.mayPop)].push, reason, n.ops), nil, nil
	}
	for i, s := range gone {
		s.pop, s.out = n.mayPop[i], n.spans[n.mayPop[i]]
	}
	_, order, err := n.nest(c, slices.Concat(n.popped, n.left))
	return nil, order, err
}

// mustGo lists the values that no pop returned, but which can only have been pushed on
// one that was popped, or before the stack was found empty. Those that seem to be in
// the way soonest come first.
func (n *nesting) mustGo() (gone []*stay) {
	cover, emptied := newCoverage(n.popped, n.never), tick(0)
	for _, id := range n.empties {
		emptied = max(emptied, cover.nextGap(n.spans[id].from))
	}
	slices.SortFunc(n.left, func(a, b stay) int { return cmp.Compare(a.in.from, b.in.from) })
	slices.SortFunc(n.popped, func(a, b stay) int { return cmp.Compare(a.in.to, b.in.to) })
	under, next, empties := queue[stay]{less: func(a, b stay) bool { return a.out.to < b.out.to }}, n.popped, n.empties
	deadlines := map[*stay]tick{}
	for i := range n.left {
		s := &n.left[i]
		if cover.nextGap(max(emptied, s.in.from)) < s.in.to {
			continue
		}
		for ; len(next) > 0 && next[0].in.to < s.in.from; next = next[1:] {
			under.add(next[0])
		}
		for under.Len() > 0 && under.items[0].out.from < s.in.to {
			under.take()
		}
		for len(empties) > 0 && n.spans[empties[0]].from < s.in.to {
			empties = empties[1:]
		}
		if gone, deadlines[s] = append(gone, s), cover.nextGap(s.in.to); under.Len() > 0 {
			deadlines[s] = under.items[0].out.to
		} else if len(empties) > 0 && cover.nextGap(s.in.from) < s.in.to {
			deadlines[s] = n.spans[empties[0]].to
		}
	}
	slices.SortStableFunc(gone, func(a, b *stay) int { return cmp.Compare(deadlines[a], deadlines[b]) })
	return gone
}

// nest takes out bottom values from left to right, and orders the calls accordingly.
func (n *nesting) nest(c *checker, stays []stay) (*Violation, []callID, error) {
	// Within a gap come pops from the top down, then calls that leave the stack as it
	// was, and then pushes from the bottom up.
	type event struct {
		gap  tick
		rank int
		call callID
	}
	var events []event
	stays = slices.DeleteFunc(stays, func(s stay) bool {
		brief := s.in.overlaps(s.out)
		if gap := max(s.in.from, s.out.from); brief {
			events = append(events, event{gap, len(events), s.push}, event{gap, len(events) + 1, s.pop})
		}
		return brief
	})
	slices.SortFunc(stays, func(a, b stay) int { return cmp.Compare(a.in.from, b.in.from) })
	cover := newCoverage(stays, n.never)
	for _, id := range n.empties {
		gap := cover.nextGap(n.spans[id].from)
		if gap >= n.spans[id].to {
			chain := chainOver(stays, n.spans[id].from, func(_ []stay, end tick) bool { return end >= n.spans[id].to })
			return n.blame(id, "found no value, though there was one throughout the call", n.window(chain, id)), nil, nil
		}
		events = append(events, event{gap, len(events), id})
	}
	var open []stay // those left whose push starts before the first of them returns
	for start := n.never; len(open)+len(stays) > 0; start = n.never {
		if err := c.step(); err != nil {
			return nil, nil, err
		}
		for _, s := range open {
			start = min(start, s.in.to)
		}
		for ; len(stays) > 0 && stays[0].in.from < start; stays = stays[1:] {
			open, start = append(open, stays[0]), min(start, stays[0].in.to)
		}
		end := cover.nextGap(start)
		i := slices.IndexFunc(open, func(s stay) bool { return s.in.to < end && s.out.to > end })
		if i < 0 {
			return n.bottomless(append(open, stays...), start), nil, nil
		}
		cover.add(span{open[i].in.to, open[i].out.from}, -1)
		events = append(events, event{start - 1, len(events), open[i].push}, event{end, -len(events) - 1, open[i].pop})
		open = slices.Delete(open, i, i+1)
	}
	slices.SortFunc(events, func(a, b event) int { return cmp.Or(cmp.Compare(a.gap, b.gap), cmp.Compare(a.rank, b.rank)) })
	order := make([]callID, 0, len(events))
	for _, e := range events {
		if e.call != noCall {
			order = append(order, e.call)
		}
	}
	return nil, order, nil
}

// chainOver picks the fewest stays that join into a stretch from a gap on, until there
// are enough.
func chainOver(stays []stay, end tick, enough func(chain []stay, end tick) bool) (chain []stay) {
	stays = slices.SortedFunc(slices.Values(stays), func(a, b stay) int { return cmp.Compare(a.in.to, b.in.to) })
	for chain == nil || !enough(chain, end) {
		best := stays[0]
		for ; len(stays) > 0 && stays[0].in.to <= end; stays = stays[1:] {
			if stays[0].out.from > best.out.from {
				best = stays[0]
			}
		}
		chain, end = append(chain, best), best.out.from
	}
	return chain
}

// bottomless explains a stretch that has no bottom value by a short one that has none.
func (n *nesting) bottomless(stays []stay, start tick) *Violation {
	var bottom stay // of those pushed in time, the one that can stay longest
	chain := chainOver(stays, start, func(chain []stay, end tick) bool {
		if last := chain[len(chain)-1]; last.in.from < start && last.out.to > bottom.out.to {
			bottom = last
		}
		return bottom.out.to <= end
	})
	reason := fitsNoOrder
	if above := chain[len(chain)-1]; len(chain) == 2 {
		reason = "took its value from under " + excerpt(string(n.ops[above.push].Args[0])) + ", which was pushed later and popped later"
		if above.pop == noCall {
			reason = "took its value from under " + excerpt(string(n.ops[above.push].Args[0])) + ", which was pushed later and never popped"
		}
	}
	return n.blame(bottom.pop, reason, n.window(chain, noCall))
}

func (n *nesting) window(stays []stay, also callID) (ops []*Op) {
	ids := []callID{also}
	for _, s := range stays {
		ids = append(ids, s.push, s.pop)
	}
	slices.Sort(ids)
	for _, id := range ids {
		if id != noCall {
			ops = append(ops, n.ops[id])
		}
	}
	return ops
}

// proves runs an order on a plain stack, so that a proof rests on nothing above.
func (n *nesting) proves(order []callID) bool {
	var stack []Value
	for _, id := range order {
		switch op, top := n.ops[id], len(stack)-1; {
		case op.Method == Push:
			stack = append(stack, op.Args[0])
		case top >= 0 && (op.Pending || op.Result == stack[top]):
			stack = stack[:top]
		case top >= 0 || op.Failure != Empty:
			return false
		}
	}
	return n.allows(order)
}
