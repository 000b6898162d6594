package monitor

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"pepcheck/internal/ir"
	"pepcheck/linearize"
	"pepcheck/sched"
	"pepcheck/sched/vm"
)

func newRegister(t *testing.T) *Monitor {
	number := ir.Basic(ir.I32)
	m, err := New(&ir.Program{Log: &ir.CallLog{Model: "register", Entries: []ir.Entry{
		{Constructor: true},
		{Name: "load", Result: number},
		{Name: "store", Params: []*ir.Type{number}},
		{Name: "exchange", Params: []*ir.Type{number}, Result: number},
	}}}, vm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// randomCalls returns the same calls on a register, whose results are arbitrary, in both forms.
func randomCalls(r *rand.Rand) ([]sched.Logged, *linearize.Object) {
	log := []sched.Logged{{Stream: sched.MadeStream, Text: "1 0 "}}
	object := &linearize.Object{Model: linearize.Model{Kind: linearize.Register, Initial: "0"}}
	open := map[sched.ThreadID]int{}
	for now := range int64(4 + r.IntN(10)) {
		line, value := sched.Logged{Thread: sched.ThreadID(r.IntN(3))}, strconv.Itoa(r.IntN(2))
		if i, ok := open[line.Thread]; ok {
			op := &object.Ops[i]
			if op.Pending, op.Return = false, now; op.Method != linearize.Store {
				op.Result = linearize.Value(value)
			}
			line.Stream, line.Text = sched.ReturnStream, "1 "+value+" "
			delete(open, line.Thread)
		} else {
			entry := r.IntN(3)
			op := linearize.Op{Method: linearize.Load + linearize.Method(entry), Call: now, Pending: true}
			if op.Method != linearize.Load {
				op.Args[0] = linearize.Value(value)
			}
			line.Stream, line.Text = sched.CallStream, fmt.Sprintf("1 1 %d %s ", entry+1, op.Args[0])
			open[line.Thread], object.Ops = len(object.Ops), append(object.Ops, op)
		}
		log = append(log, line)
	}
	return log, object
}

// The monitor agrees with porcupine, also in a weak run where each call has seen every return.
func TestAgreesWithPorcupine(t *testing.T) {
	m, r, verdicts := newRegister(t), rand.New(rand.NewPCG(1, 1)), map[bool]int{}
	for range 5000 {
		log, object := randomCalls(r)
		want := len(linearize.Check(t.Context(), &linearize.History{Objects: []*linearize.Object{object}}, 0).Violations) > 0
		verdicts[want]++
		for _, weak := range []bool{false, true} {
			var h sched.History
			var returns uint64
			for _, line := range log {
				if line.Weak, line.Seen = weak, returns; line.Stream == sched.ReturnStream {
					returns = returns<<1 | 1
				}
				h = m.Next(h, line)
			}
			if got, err := m.Illegal(h); got != want || err != nil {
				t.Fatalf("weak=%v: illegal is %v (%v) for %v", weak, got, err, log)
			}
		}
	}
	if verdicts[true] < 500 || verdicts[false] < 500 {
		t.Errorf("too one-sided: %v", verdicts)
	}
}

// A load that begins after a store has returned gives the old value.
func TestStaleRunsAreOrderedByHappensBefore(t *testing.T) {
	for _, c := range []struct {
		stale   bool
		seen    uint64
		illegal bool
	}{{false, 0, true}, {true, 0, false}, {true, 1, true}} {
		m := newRegister(t)
		got, err := m.Illegal(m.Follow([]sched.Logged{
			{Stream: sched.MadeStream, Text: "1 0 "},
			{Thread: 1, Stream: sched.CallStream, Text: "1 1 2 5 "},
			{Thread: 1, Stream: sched.ReturnStream, Text: "1 "},
			{Thread: 2, Stream: sched.CallStream, Text: "1 1 1 ", Seen: c.seen},
			{Thread: 2, Stream: sched.ReturnStream, Text: "1 0 ", Weak: c.stale},
		}))
		if got != c.illegal || err != nil {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}
