package linearize

// A class is pending calls with one action, each of which can be placed wherever a
// later one can. As none has to be placed at all, an order need only use the first few.
type class struct {
	action
	calls []callID
}

type classID int32

// classify leaves out the pending calls that could change nothing.
func (p *problem) classify() (classes []class) {
	numbers := map[action]int{}
	for i, op := range p.ops {
		id, a := callID(i), p.actions[i]
		if !op.Pending || a.effect == keeps {
			continue
		}
		n, known := numbers[a]
		if known {
			// Of two that start together, the first may be waiting for its client's turn.
			last := classes[n].calls[len(classes[n].calls)-1]
			known = p.ops[last].Call < op.Call || p.before(last) == nil
		}
		if !known {
			n, numbers[a], classes = len(classes), len(classes), append(classes, class{action: a})
		}
		classes[n].calls = append(classes[n].calls, id)
	}
	return classes
}

// A spendID names the pending calls that an order has placed. Zero is none.
type spendID int32

// A spend is one more call of a class than its parent.
type spend struct {
	parent spendID
	class  classID
	count  int32 // in all
}

// An account keeps spends as a tree, with the totals for one of them. The search
// mostly asks about close relatives, so moving between them is cheap.
type account struct {
	classes []class
	all     []spend
	numbers map[spend]spendID
	at      spendID
	totals  []int32 // by class, in at
	diff    []int32 // by class; zero between calls of within
}

func newAccount(classes []class) account {
	return account{classes: classes, all: []spend{{}}, numbers: map[spend]spendID{}, totals: make([]int32, len(classes)), diff: make([]int32, len(classes))}
}

func (a *account) spend(from spendID, c classID) spendID {
	s := spend{from, c, a.all[from].count + 1}
	if a.numbers[s] == 0 {
		a.numbers[s], a.all = spendID(len(a.all)), append(a.all, s)
	}
	return a.numbers[s]
}

// walk goes through the tree from one spend to another, giving back (-1) and spending (+1).
func (a *account) walk(from, to spendID, visit func(c classID, change int32)) {
	for from != to {
		if f, t := a.all[from], a.all[to]; f.count > t.count {
			visit(f.class, -1)
			from = f.parent
		} else {
			visit(t.class, 1)
			to = t.parent
		}
	}
}

// next is the first call of a class that has not been spent, or noCall.
func (a *account) next(spent spendID, c classID) callID {
	a.walk(a.at, spent, func(c classID, change int32) { a.totals[c] += change })
	if a.at = spent; int(a.totals[c]) == len(a.classes[c].calls) {
		return noCall
	}
	return a.classes[c].calls[a.totals[c]]
}

// within reports whether large has spent all that small has.
func (a *account) within(small, large spendID) bool {
	if a.all[small].count > a.all[large].count {
		return false
	}
	covered := true
	a.walk(small, large, func(c classID, change int32) { a.diff[c] += change })
	a.walk(small, large, func(c classID, _ int32) { covered, a.diff[c] = covered && a.diff[c] >= 0, 0 })
	return covered
}
