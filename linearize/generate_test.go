package linearize

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"
)

// A workload describes simulated clients of a correct object.
type workload struct {
	model   Model
	methods []Method
	clients int
	ops     int
	values  int // how many different ones; 0 makes each distinct
	stall   int // a client stalls for long once in this many steps; 0 is never
	clock   int // steps in a unit of time; 0 is 2
	lose    int // one call in this many never returns, and its client goes on; 0 is none

	// With cpus, only so many clients run at a time, each for about slice steps or until
	// it must wait. Half of them then call the first half of the methods, and half the rest.
	cpus, slice int
}

// run interleaves the starts, effects and returns of calls at random. The calls
// in progress when the last one starts stay pending.
func (w workload) run(r *rand.Rand) *Object {
	type client struct {
		op, wakes int
		phase     uint8
	}
	o := &Object{Name: "it", Model: w.model, Ops: make([]Op, 0, w.ops)}
	clients, state := make([]client, w.clients), w.model.Start()
	var stack []Value // as a State copies all of itself at each push
	running := make([]int, w.cpus)
	for now := 0; len(o.Ops) < w.ops; now++ {
		id, methods, cpu := r.IntN(w.clients), w.methods, new(int)
		if w.cpus > 0 {
			if cpu = &running[r.IntN(w.cpus)]; *cpu < 0 || r.IntN(w.slice) == 0 {
				*cpu = id
			}
			id, methods = *cpu, methods[*cpu%2*len(methods)/2:][:len(methods)/2]
		}
		c := &clients[id]
		if w.stall > 0 && r.IntN(w.stall) == 0 {
			c.wakes = now + r.IntN(w.stall)
		}
		switch {
		case now < c.wakes:
			continue
		case c.phase == 0:
			op := Op{Client: strconv.Itoa(id), Method: methods[r.IntN(len(methods))], Call: int64(now / cmp.Or(w.clock, 2)), Line: int32(len(o.Ops) + 2), Pending: true}
			for i := range op.Method.Arity() {
				if op.Args[i] = Value(strconv.Itoa(len(o.Ops))); w.values > 0 {
					op.Args[i] = Value(strconv.Itoa(r.IntN(w.values)))
				}
			}
			c.op, o.Ops = len(o.Ops), append(o.Ops, op)
		case w.lose > 0 && r.IntN(2*w.lose) == 0:
			c.phase = 2
		case c.phase == 1:
			op := &o.Ops[c.op]
			if op.Method == Push {
				stack = append(stack, op.Args[0])
				break
			} else if op.Method == Pop && len(stack) > 0 {
				op.Result, stack = stack[len(stack)-1], stack[:len(stack)-1]
				break
			}
			e := w.model.Apply(state, op.Method, op.Args)
			if e.Blocks && r.IntN(8) > 0 {
				*cpu = -1
				continue
			} else if e.Blocks { // so that the clients cannot all wait for ever
				op.Method = map[Method]Method{Send: TrySend, Receive: ReceiveFor}[op.Method]
			}
			state, op.Result, op.Failure = e.Next, e.Result, e.Failure
		default:
			o.Ops[c.op].Return, o.Ops[c.op].Pending = int64(now/cmp.Or(w.clock, 2)), false
		}
		c.phase = (c.phase + 1) % 3
	}
	return o
}

// damage changes one call or two, which may or may not make the history illegal.
func damage(r *rand.Rand, o *Object) {
	a := &o.Ops[r.IntN(len(o.Ops))]
	b := &o.Ops[r.IntN(len(o.Ops))]
	switch yields := signatures[a.Method].yields; {
	case a.Pending:
	case r.IntN(4) == 0:
		a.Call, a.Return = b.Call, b.Call+a.Return-a.Call
	case r.IntN(8) == 0:
		a.Pending = true
	case yields == aBool:
		a.Result = map[Value]Value{True: False, False: True}[a.Result]
	case yields == nothing:
	case signatures[b.Method].yields == yields && !b.Pending:
		a.Result, a.Failure, b.Result, b.Failure = b.Result, b.Failure, a.Result, a.Failure
	case b.Args[0] != None:
		a.Result, a.Failure = b.Args[0], 0
	case yields == aValueOrFailure:
		failures := vocabulary[o.Model.Kind].failures
		a.Result, a.Failure = None, failures[r.IntN(len(failures))]
	}
}

// plain is porcupine alone, on some of the calls of o. Porcupine knows only times, so
// the model refuses a call while one that its client made before is still to come.
func plain(o *Object, start State, ops []*Op, limit time.Duration) porcupine.CheckResult {
	type progress struct {
		State
		placed string // a byte for each call that a later one waits for
	}
	slots, waits, seed := map[*Op]int{}, map[*Op][]int{}, maphash.MakeSeed()
	for a, b := range madeInTurn(o) {
		if slices.Contains(ops, a) {
			if _, known := slots[a]; !known {
				slots[a] = len(slots)
			}
			waits[b] = append(waits[b], slots[a])
		}
	}
	return porcupine.CheckOperationsTimeout(porcupine.Model{
		Init: func() any { return progress{start, strings.Repeat("-", len(slots))} },
		Hash: func(state any) uint64 { return maphash.Comparable(seed, state.(progress)) },
		Step: func(state, input, _ any) (bool, any) {
			at, op := state.(progress), input.(*Op)
			next, ok := o.Model.Step(at.State, op)
			if slot, awaited := slots[op]; awaited {
				at.placed = at.placed[:slot] + "+" + at.placed[slot+1:]
			}
			return ok && !slices.ContainsFunc(waits[op], func(slot int) bool { return at.placed[slot] == '-' }), progress{next, at.placed}
		},
	}, operations(ops), limit)
}

// madeInTurn yields the pairs of one client's calls of which the second starts as the
// first returns, and comes after it. It is the manual's rule, pair by pair.
func madeInTurn(o *Object) iter.Seq2[*Op, *Op] {
	return func(yield func(a, b *Op) bool) {
		clients := map[string][]*Op{}
		for _, op := range pointers(o) {
			clients[op.Client] = append(clients[op.Client], op)
		}
		for _, ops := range clients {
			var overlap, shuffled, pendingShuffled bool
			for i, a := range ops {
				for _, b := range ops[i+1:] {
					if pendingShuffled = pendingShuffled || b.Call < a.Call; !a.Pending && !b.Pending {
						overlap, shuffled = overlap || a.Return > b.Call && b.Return > a.Call, shuffled || a.Return > b.Call
					}
				}
			}
			for i, a := range ops {
				for j, b := range ops {
					if overlap || a.Pending || a.Return != b.Call {
						continue
					}
					byLines := i < j && !shuffled && (!b.Pending || !pendingShuffled)
					if (a.Call < b.Call || !b.Pending && a.Return < b.Return || byLines) && !yield(a, b) {
						return
					}
				}
			}
		}
	}
}

func pointers(o *Object) []*Op {
	ops := make([]*Op, len(o.Ops))
	for i := range o.Ops {
		ops[i] = &o.Ops[i]
	}
	return ops
}

func jsonLines(o *Object) string {
	var b strings.Builder
	if o.Model.Kind == Channel {
		fmt.Fprintf(&b, `{"object": %q, "model": "channel", "capacity": %d}`+"\n", o.Name, o.Model.Capacity)
	} else {
		fmt.Fprintf(&b, `{"object": %q, "model": %q}`+"\n", o.Name, o.Model.Kind)
	}
	for _, op := range o.Ops {
		fmt.Fprintf(&b, `{"object": %q, "client": %s, "op": %q, "args": [%s], "call": %d`, o.Name, op.Client, op.Method, op.arguments(), op.Call)
		if !op.Pending {
			fmt.Fprintf(&b, `, "return": %d`, op.Return)
			if op.Failure != 0 {
				fmt.Fprintf(&b, `, "error": %q`, op.Failure)
			} else if op.Result != None {
				fmt.Fprintf(&b, `, "result": %s`, op.Result)
			}
		}
		b.WriteString("}\n")
	}
	return b.String()
}

func operations(ops []*Op) []porcupine.Operation {
	out := make([]porcupine.Operation, len(ops))
	for i, op := range ops {
		out[i] = porcupine.Operation{Input: op, Call: op.Call, Return: op.end()}
	}
	return out
}
