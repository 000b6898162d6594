package linearize

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"pepcheck/internal/source"
	"pepcheck/reports/result"
)

var traffic = []Method{Send, Send, TrySend, Receive, Receive, TryReceive}

func checkObject(ctx context.Context, o *Object) Outcome {
	return Check(ctx, &History{Objects: []*Object{o}}, 0)
}

// agree holds Check to plain porcupine, and reports whether o is legal.
func agree(t *testing.T, o *Object) bool {
	t.Helper()
	keys, legal := map[Value][]*Op{}, true
	for _, op := range pointers(o) {
		key := map[Kind]Value{Set: op.Args[0], Map: op.Args[0]}[o.Model.Kind]
		keys[key] = append(keys[key], op)
	}
	for _, ops := range keys {
		legal = legal && plain(o, o.Model.Start(), ops, 0) == porcupine.Ok
	}
	out := checkObject(t.Context(), o)
	if len(out.Undecided) > 0 || legal != (len(out.Violations) == 0) {
		t.Fatalf("porcupine says legal = %v, but got %v for\n%s", legal, out, jsonLines(o))
	}
	for _, v := range out.Violations {
		showsFault(t, o, v)
	}
	return legal
}

// showsFault holds a violation to having a window that fails by itself.
func showsFault(t *testing.T, o *Object, v *Violation) {
	t.Helper()
	if !slices.Contains(v.Window, v.Culprit) || plain(o, v.Start, v.Window, 0) != porcupine.Illegal {
		t.Fatalf("%v %s: the window %v does not show it, in\n%s", v.Culprit, v.Reason, v.Window, jsonLines(o))
	}
}

func smallFIFO(r *rand.Rand) *Object {
	w := workload{model: Model{Kind: Channel, Capacity: r.IntN(4)}, methods: traffic, clients: 1 + r.IntN(5), ops: 2 + r.IntN(18)}
	switch r.IntN(4) {
	case 0:
		w.model, w.methods = Model{Kind: Queue}, []Method{Enqueue, Dequeue}
	case 1:
		w.methods = slices.Concat(traffic, traffic, []Method{Close})
	}
	w.values, w.stall = r.IntN(2)*r.IntN(4), r.IntN(2)*20
	if r.IntN(3) == 0 { // porcupine is slow on longer ones
		w.clock, w.lose, w.ops = 1+r.IntN(12), r.IntN(2)*6, 2+r.IntN(9)
	}
	o := w.run(r)
	for range r.IntN(4) {
		damage(r, o)
	}
	if o.Model.Capacity > 1 && r.IntN(8) == 0 {
		o.Model.Capacity--
	}
	return o
}

func TestFIFOAgreesWithPorcupine(t *testing.T) {
	const runs = 20_000
	var legal, witnessed, refuted int
	for seed := range uint64(runs) {
		o := smallFIFO(rand.New(rand.NewPCG(seed, 1)))
		ok := agree(t, o)
		q, c := newFIFO(o.Model, partition(o)[0]), &checker{ctx: t.Context()}
		if ok {
			legal++
		}
		searchAgrees(t, o, ok)
		if q.refute() != nil {
			refuted++
		} else if order, _, _ := c.witness(q); order != nil {
			witnessed++
			replay(t, q, order)
		}
		// A window is sound wherever it is put, not only where the search stuck.
		if ok && c.refuteNear(q, tick(seed)%q.never) != nil {
			t.Fatalf("a window refutes the legal history\n%s", jsonLines(o))
		}
	}
	t.Logf("%d of %d legal histories witnessed, %d of %d illegal ones refuted", witnessed, legal, refuted, runs-legal)
	if min(legal, runs-legal) < runs/4 || witnessed+refuted < runs*95/100 {
		t.Error("the histories are lopsided, or the dedicated stages decide too few")
	}
}

// replay holds a witness to the model and to real time.
func replay(t *testing.T, q *fifo, order []callID) {
	t.Helper()
	if !q.allows(order) {
		t.Fatalf("the witness %v misplaces a call, or lacks one", order)
	}
	state := q.model.Start()
	for _, id := range order {
		var ok bool
		if state, ok = q.model.Step(state, q.ops[id]); !ok {
			t.Fatalf("the witness %v misplaces %v", order, q.ops[id])
		}
	}
}

func TestLongChannelsTakeLinearWork(t *testing.T) {
	for _, capacity := range []int{0, 1, 4, 16, 64, 200} {
		for _, shape := range []workload{
			{methods: traffic},
			{methods: traffic, stall: 2000},
			{methods: []Method{Send, Send, Send, Receive, Receive}, stall: 200},
			{methods: append([]Method{Send}, traffic...)},
			{methods: traffic, values: 1},
			{methods: traffic, values: 100},
		} {
			t.Run(fmt.Sprintf("%d,%v,%d,%d", capacity, shape.methods, shape.stall, shape.values), func(t *testing.T) {
				shape.model, shape.clients, shape.ops = Model{Kind: Channel, Capacity: capacity}, 8, 20_000
				o := shape.run(rand.New(rand.NewPCG(3, 3)))
				c := &checker{ctx: t.Context()}
				order, stuck, _ := c.witness(newFIFO(o.Model, partition(o)[0]))
				if order == nil || c.steps > 20*int64(shape.ops) {
					t.Errorf("found %d calls' order in %d steps, and got to tick %d", len(order), c.steps, stuck)
				}
			})
		}
	}
}

// With more threads than processors, a thread stalls in a call for thousands of others.
func TestStalledThreadsAreExplained(t *testing.T) {
	for _, capacity := range []int{1, 16, 64, 500} {
		for _, shape := range []workload{{cpus: 1, slice: 2000}, {cpus: 2, slice: 500}, {cpus: 2, slice: 30}, {cpus: 2, slice: 500, stall: 5000}} {
			shape.model, shape.methods, shape.clients, shape.ops = Model{Kind: Channel, Capacity: capacity}, traffic, 8, 10_000
			for seed := range uint64(4) {
				o := shape.run(rand.New(rand.NewPCG(seed, 7)))
				q := newFIFO(o.Model, partition(o)[0])
				order, stuck, _ := (&checker{ctx: t.Context()}).witness(q)
				if order == nil {
					t.Fatalf("%+v with seed %d: no order gets past tick %d", shape, seed, stuck)
				}
				replay(t, q, order)
			}
		}
	}
}

// hard is a legal history that the search cannot finish.
func hard() *History {
	w := workload{model: Model{Kind: Stack}, methods: []Method{Push, Push, Pop}, clients: 64, ops: 3000, values: 30}
	return &History{Objects: []*Object{w.run(rand.New(rand.NewPCG(4, 4)))}}
}

func TestBudgetsAreInconclusive(t *testing.T) {
	short, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	h := hard()
	for cause, out := range map[error]Outcome{
		context.DeadlineExceeded: Check(short, h, 0),
		ErrMemory:                Check(t.Context(), h, 32<<20),
	} {
		report := out.Report(h)
		if report.Verdict != result.Inconclusive || report.Complete || !errors.Is(out.Undecided[0].Cause, cause) {
			t.Errorf("want inconclusive by %v, got %+v", cause, report)
		}
	}
}

// BenchmarkChannel parses and checks histories from 8 clients. Plain porcupine
// gets them already parsed, and only the sizes that it has the memory for.
func BenchmarkChannel(b *testing.B) {
	for _, size := range []int{1000, 10_000, 1_000_000} {
		for _, legal := range []bool{true, false} {
			w := workload{model: Model{Kind: Channel, Capacity: 16}, methods: traffic, clients: 8, ops: size, stall: 2000}
			build := func() *Object {
				o := w.run(rand.New(rand.NewPCG(5, 5)))
				if !legal {
					reorder(o.Ops[size*9/10:])
				}
				return o
			}
			beside(b, fmt.Sprintf("ops=%d/legal=%v", size, legal), build, legal, size <= 10_000)
		}
	}
}

// BenchmarkModels is BenchmarkChannel for legal histories of the other models.
func BenchmarkModels(b *testing.B) {
	for _, kind := range []Kind{Register, Counter, Set, Map, Queue, Stack} {
		for _, size := range []int{100, 1000, 10_000} {
			w := workload{model: Model{Kind: kind}, methods: vocabulary[kind].methods, clients: 4, ops: size}
			if kind != Queue && kind != Stack {
				w.values = 8
			}
			beside(b, fmt.Sprintf("%s/ops=%d", kind, size), func() *Object { return w.run(rand.New(rand.NewPCG(6, 6))) }, true, true)
		}
	}
}

// beside times parsing a history, parsing and checking it, and perhaps plain
// porcupine on it. Either checker may give up after five seconds.
func beside(b *testing.B, name string, build func() *Object, legal, withPlain bool) {
	const limit = 5 * time.Second
	measure := func(what string, prepare func(*testing.B, *Object) (decide func() bool)) {
		b.Run(name+"/"+what, func(b *testing.B) {
			decide, timeouts := prepare(b, build()), 0.0
			b.ReportAllocs()
			for b.Loop() {
				if !decide() {
					timeouts++
				}
			}
			b.ReportMetric(timeouts/float64(b.N), "timeouts/op")
		})
	}
	measure("parse", func(_ *testing.B, o *Object) func() bool {
		file := &source.File{Text: jsonLines(o)}
		return func() bool { h, _ := Parse(file); return h != nil }
	})
	measure("pepcheck", func(b *testing.B, o *Object) func() bool {
		file := &source.File{Text: jsonLines(o)}
		return func() bool {
			h, _ := Parse(file)
			ctx, cancel := context.WithTimeout(b.Context(), limit)
			defer cancel()
			out := Check(ctx, h, 1<<30)
			if len(out.Undecided) == 0 && legal != (len(out.Violations) == 0) {
				b.Fatal(out)
			}
			return len(out.Undecided) == 0
		}
	})
	if withPlain {
		measure("porcupine", func(_ *testing.B, o *Object) func() bool {
			return func() bool { return plain(o, o.Model.Start(), pointers(o), limit) != porcupine.Unknown }
		})
	}
}

// reorder swaps the values of two receives that are far apart.
func reorder(ops []Op) {
	took := func(op Op) bool { return op.Method == Receive && !op.Pending && op.Failure == 0 }
	a, b := &ops[slices.IndexFunc(ops, took)], &ops[50+slices.IndexFunc(ops[50:], took)]
	a.Result, b.Result = b.Result, a.Result
}

func FuzzFIFO(f *testing.F) {
	f.Add(uint64(1), uint64(2))
	f.Fuzz(func(t *testing.T, a, b uint64) { agree(t, smallFIFO(rand.New(rand.NewPCG(a, b)))) })
}
