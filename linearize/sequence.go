package linearize

import "slices"

// A sequence is the rules of a channel or queue, taken straight from its Model. A
// state numbers the whole contents, and is never unknown.
type sequence struct {
	*problem
	classes []class
	states  []State
	numbers map[State]int64
}

func newSequence(p *problem, classes []class) *sequence {
	return &sequence{p, classes, []State{p.model.Start()}, map[State]int64{p.model.Start(): 0}}
}

func (q *sequence) contents(at state) State { return q.states[at.value] }

func (q *sequence) allows(at state, id callID) bool {
	_, ok := q.model.Step(q.contents(at), q.ops[id])
	return ok
}

func (q *sequence) move(s *search, from nodeID, id callID, to place) {
	next, _ := q.model.Step(q.contents(s.nodes[from].state), q.ops[id])
	n, known := q.numbers[next]
	if !known {
		n = int64(len(q.states))
		q.numbers[next], q.states = n, append(q.states, next)
	}
	s.visit(to, state{value: n}, from, id)
}

func (q *sequence) harmless(at state, ready []callID) callID {
	if i := slices.IndexFunc(ready, func(id callID) bool { return q.actions[id].effect == keeps && q.allows(at, id) }); i >= 0 {
		return ready[i]
	}
	return noCall
}

func (*sequence) dooms(*search, nodeID, callID) bool { return false }

func (*sequence) promise(state, callID, callID) int64 { return 0 }

// helpers are all the classes, and are wanted even when no call is stuck: a pending
// send must take its place in the queue long before any call shows that it did.
func (q *sequence) helpers(_ state, _ []callID, free func(classID) bool) (found []classID) {
	for i := range q.classes {
		if free(classID(i)) {
			found = append(found, classID(i))
		}
	}
	return found
}
