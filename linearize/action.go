package linearize

import "cmp"

// An action is what a call, with its recorded outcome, asks of its object and does
// to it. Values are numbered, except that a counter's are themselves. A set's or map's
// action is on its one key, whose value is nothing while it is absent.
type action struct {
	want, operand int64
	guard         guard
	effect        effect
}

// A guard is how the value, or the item that is taken, must compare with want.
type guard uint8

const (
	always guard = iota
	equal
	differs
)

type effect uint8

const (
	keeps effect = iota
	sets
	adds
	pushes // on a channel or queue too
	pops
	shuts
)

// noValue is the number of None.
const noValue = 0

// A problem is one group of calls to put in order, with their actions.
type problem struct {
	timeline
	model   Model
	actions []action
	values  []Value // by number
	numbers map[Value]int64
	initial int64
}

func newProblem(m Model, t timeline) *problem {
	p := &problem{timeline: t, model: m, actions: make([]action, len(t.ops)), values: []Value{None}, numbers: map[Value]int64{}}
	p.initial = p.number(Value(m.Start().text))
	for i, op := range t.ops {
		a := p.action(op)
		if op.Pending && op.Method != CompareExchange {
			a.guard, a.want = always, 0
		}
		if a.effect == sets && a.guard == equal && a.operand == a.want || a.effect == adds && a.operand == 0 {
			a.effect = keeps
		}
		p.actions[i] = a
	}
	return p
}

func (p *problem) number(v Value) int64 {
	if v == None {
		return noValue
	} else if p.model.Kind == Counter {
		return integer(v)
	}
	n, known := p.numbers[v]
	if !known {
		n = int64(len(p.values))
		p.numbers[v], p.values = n, append(p.values, v)
	}
	return n
}

// action gives a pending call the effect that it has if it succeeds.
func (p *problem) action(op *Op) action {
	refused := !op.Pending && (op.Result == False && signatures[op.Method].yields == aBool || op.Failure != 0)
	sees := func(e effect, operand int64) action { return action{p.number(op.Result), operand, equal, e} }
	switch op.Method {
	case Load, Get:
		return sees(keeps, 0)
	case Store, Put:
		return action{effect: sets, operand: p.number(cmp.Or(op.Args[1], op.Args[0]))}
	case Exchange:
		return sees(sets, p.number(op.Args[0]))
	case CompareExchange:
		if refused {
			return action{guard: differs, want: p.number(op.Args[0])}
		}
		return action{p.number(op.Args[0]), p.number(op.Args[1]), equal, sets}
	case Insert:
		if refused {
			return action{guard: differs, want: noValue}
		}
		return action{noValue, p.number(True), equal, sets}
	case Contains, Remove:
		if refused {
			return action{guard: equal, want: noValue}
		} else if op.Method == Contains {
			return action{guard: differs, want: noValue}
		}
		return action{noValue, noValue, differs, sets}
	case Add:
		return action{effect: adds, operand: integer(op.Args[0])}
	case Increment:
		return action{effect: adds, operand: 1}
	case Decrement:
		return action{effect: adds, operand: -1}
	case FetchAdd:
		return sees(adds, integer(op.Args[0]))
	case FetchSub:
		return sees(adds, -integer(op.Args[0]))
	case Close:
		return action{effect: shuts}
	case Push, Enqueue, Send, TrySend:
		if refused {
			return action{}
		}
		return action{effect: pushes, operand: p.number(op.Args[0])}
	}
	if refused {
		return action{guard: equal, want: noValue}
	}
	return sees(pops, 0)
}

// blame is a violation whose window starts with the object.
func (p *problem) blame(culprit callID, reason string, window []*Op) *Violation {
	return &Violation{Culprit: p.ops[culprit], Reason: reason, Window: window, Start: p.model.Start()}
}
