package linearize

import (
	"fmt"
	"math/rand/v2"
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
			op := Op{Client: strconv.Itoa(id), Method: methods[r.IntN(len(methods))], Call: int64(now / 2), Pending: true}
			for i := range op.Method.Arity() {
				if op.Args[i] = Value(strconv.Itoa(len(o.Ops))); w.values > 0 {
					op.Args[i] = Value(strconv.Itoa(r.IntN(w.values)))
				}
			}
			c.op, o.Ops = len(o.Ops), append(o.Ops, op)
		case c.phase == 1:
			op := &o.Ops[c.op]
			e := w.model.Apply(state, op.Method, op.Args)
			if e.Blocks && r.IntN(8) > 0 {
				*cpu = -1
				continue
			} else if e.Blocks { // so that the clients cannot all wait for ever
				op.Method = map[Method]Method{Send: TrySend, Receive: ReceiveFor}[op.Method]
			}
			state, op.Result, op.Failure = e.Next, e.Result, e.Failure
		default:
			o.Ops[c.op].Return, o.Ops[c.op].Pending = int64(now/2), false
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

// plain is porcupine alone, on the whole of ops.
func plain(m Model, start State, ops []*Op, limit time.Duration) porcupine.CheckResult {
	return porcupine.CheckOperationsTimeout(porcupine.Model{
		Init: func() any { return start },
		Step: func(state, op, _ any) (bool, any) {
			next, ok := m.Step(state.(State), op.(*Op))
			return ok, next
		},
	}, operations(ops), limit)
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
