package linearize

import (
	"cmp"
	"errors"
	"hash/maphash"
	"math"
	"slices"

	"github.com/anishathalye/porcupine"
)

const (
	// stretchLength is how many calls porcupine gets at a time, if the history
	// can be cut there. Its memory grows with the square of this.
	stretchLength = 512
	// leadLength is how many explained calls a window shows before the failure.
	leadLength = 6
)

var errSteps = errors.New("the step limit was reached")

func sortByCall(ops []*Op) {
	slices.SortFunc(ops, func(a, b *Op) int {
		return cmp.Or(cmp.Compare(a.Call, b.Call), cmp.Compare(a.Line, b.Line))
	})
}

// end is op's return time. A pending call can take effect after all others,
// which is the same as never.
func (op *Op) end() int64 {
	if op.Pending {
		return math.MaxInt64
	}
	return op.Return
}

// general checks ops, sorted by call time, with porcupine.
//
// It cuts them where no call is in progress, and starts each stretch in the state
// where the order found for the one before ended. Another order might have ended
// elsewhere, so a stretch that fails is merged with ever more of its past: only a
// failure from the very start is a violation.
func (c *checker) general(m Model, ops []*Op) (*Violation, error) {
	type cut struct {
		at    int
		state State
	}
	cuts := []cut{{0, m.Start()}}
	busyUntil := int64(math.MinInt64)
	for i, op := range ops {
		busyUntil = max(busyUntil, op.end())
		if i+1 < len(ops) && (i+1-cuts[len(cuts)-1].at < stretchLength || ops[i+1].Call <= busyUntil) {
			continue
		}
		for back := 1; ; back *= 4 {
			from := cuts[len(cuts)-1]
			end, v, err := c.search(m, from.state, ops[from.at:i+1], math.MaxInt64)
			if err != nil || v != nil && from.at == 0 {
				return v, err
			}
			if v == nil {
				cuts = append(cuts, cut{i + 1, end})
				break
			}
			cuts = cuts[:max(1, len(cuts)-back)]
		}
	}
	return nil, nil
}

// A trail is a state in porcupine's search, with the order that led to it.
type trail struct {
	state  State
	last   *Op
	before *trail
	length int
}

// search runs porcupine on ops from the state start, for at most limit steps. If
// it finds an order, it returns the state at the end of it.
func (c *checker) search(m Model, start State, ops []*Op, limit int64) (State, *Violation, error) {
	root := &trail{state: start}
	longest, reach := root, int64(math.MinInt64)
	seed := maphash.MakeSeed()
	var err error
	legal := porcupine.CheckOperations(porcupine.Model{
		Init:  func() any { return root },
		Equal: func(a, b any) bool { return a.(*trail).state == b.(*trail).state },
		Hash:  func(t any) uint64 { return maphash.String(seed, t.(*trail).state.text) },
		Step: func(state, input, _ any) (bool, any) {
			// Past a budget every step is refused, which unwinds the search.
			if limit--; err == nil && limit < 0 {
				err = errSteps
			} else if err == nil {
				err = c.step()
			}
			if err != nil {
				return false, nil
			}
			t, op := state.(*trail), input.(*Op)
			reach = max(reach, op.Call)
			next, ok := m.Step(t.state, op)
			if !ok {
				return false, nil
			}
			t = &trail{next, op, t, t.length + 1}
			if t.length > longest.length {
				longest = t
			}
			return true, t
		},
	}, operations(ops))
	if legal || err != nil {
		return longest.state, nil, err
	}
	return State{}, explain(ops, longest, reach), nil
}

func operations(ops []*Op) []porcupine.Operation {
	out := make([]porcupine.Operation, len(ops))
	for i, op := range ops {
		out[i] = porcupine.Operation{Input: op, Call: op.Call, Return: op.end()}
	}
	return out
}

// explain cuts a window from an exhausted search: the end of the longest legal
// order, and the calls outside that order which start by reach, the latest start
// of any call that the search got to. The window fails by itself, since an order
// for it would have taken the search past reach.
func explain(ops []*Op, longest *trail, reach int64) *Violation {
	v := &Violation{Reason: "fits no order of the calls around it"}
	ordered := map[*Op]bool{}
	for t := longest; t != nil; t = t.before {
		ordered[t.last] = true
		if lead := longest.length - t.length; lead <= leadLength {
			v.Start = t.state
			if lead < leadLength && t.last != nil {
				v.Window = append(v.Window, t.last)
			}
		}
	}
	for _, op := range ops {
		if op.Call <= reach && !op.Pending && !ordered[op] {
			v.Window = append(v.Window, op)
			if v.Culprit == nil || op.Return < v.Culprit.Return {
				v.Culprit = op
			}
		}
	}
	sortByCall(v.Window)
	return v
}
