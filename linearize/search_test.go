package linearize

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// searchAgrees holds the search to a verdict, without the stages that come before it.
func searchAgrees(t *testing.T, o *Object, legal bool) {
	t.Helper()
	c, found := &checker{ctx: t.Context()}, false
	for _, ops := range partition(o) {
		p := newProblem(o.Model, newTimeline(ops))
		v, err := c.general(p, math.MaxInt64)
		if err != nil {
			t.Fatal(err)
		} else if v != nil {
			showsFault(t, o, v)
			found = true
		} else if !o.Model.Kind.isFIFO() {
			// Small histories never stall, so start from the unknown state at every call.
			pl := newPlan(p)
			for _, op := range ops {
				s := pl.search(state{unknown: true}, op.Call)
				if _ = c.run(s, math.MaxInt64, func() bool { return s.bestCut().isEnd() }); !s.bestCut().isEnd() {
					t.Fatalf("no order from time %d on, in the legal history\n%s", op.Call, jsonLines(o))
				}
			}
		}
	}
	if found == legal {
		t.Fatalf("porcupine says legal = %v, but the search does not, for\n%s", legal, jsonLines(o))
	}
}

func smallHistory(r *rand.Rand, kind Kind) *Object {
	w := workload{model: Model{Kind: kind}, methods: vocabulary[kind].methods, clients: 1 + r.IntN(4), ops: 2 + r.IntN(13)}
	w.values, w.stall = r.IntN(4), r.IntN(2)*20
	w.clock, w.lose = []int{1, 1, 2, 5, 20}[r.IntN(5)], []int{0, 3, 8}[r.IntN(3)]
	if kind == Set || kind == Map {
		w.values = 1 + r.IntN(2)
	} else if kind == Stack && r.IntN(2) == 0 {
		w.values = 0
	}
	o := w.run(r)
	for range r.IntN(5) {
		damage(r, o)
	}
	if r.IntN(4) == 0 {
		r.Shuffle(len(o.Ops), func(i, j int) { o.Ops[i], o.Ops[j] = o.Ops[j], o.Ops[i] })
	}
	return o
}

var searched = []Kind{Register, Counter, Stack, Set, Map}

func TestOtherModelsAgreeWithPorcupine(t *testing.T) {
	const runs = 4000
	for _, kind := range searched {
		legal := 0
		for seed := range uint64(runs) {
			o := smallHistory(rand.New(rand.NewPCG(seed, 2)), kind)
			ok := agree(t, o)
			if searchAgrees(t, o, ok); ok {
				legal++
			}
		}
		if min(legal, runs-legal) < runs/10 {
			t.Errorf("%s: %d of %d histories are legal", kind, legal, runs)
		}
	}
}

// These are long enough for the search to stall, and to refute them near the fault.
func TestLongerHistoriesAgreeWithPorcupine(t *testing.T) {
	for _, kind := range []Kind{Register, Counter} {
		for seed := range uint64(6) {
			r := rand.New(rand.NewPCG(seed, 8))
			o := workload{model: Model{Kind: kind}, methods: vocabulary[kind].methods, clients: 4, ops: 2000, values: 3, clock: 1}.run(r)
			for range 3 {
				damage(r, &Object{Model: o.Model, Ops: o.Ops[1900:]})
			}
			agree(t, o)
		}
	}
}

func FuzzModels(f *testing.F) {
	f.Add(uint64(1), uint64(2))
	f.Fuzz(func(t *testing.T, a, b uint64) {
		r := rand.New(rand.NewPCG(a, b))
		o := smallHistory(r, searched[r.IntN(len(searched))])
		searchAgrees(t, o, agree(t, o))
	})
}

// ordinary yields legal histories of n calls, in the shapes that real tests give.
func ordinary(n int) iter.Seq2[string, *Object] {
	type model struct {
		name string
		workload
	}
	of := func(kind Kind, values int, methods ...Method) workload {
		return workload{model: Model{Kind: kind}, values: values, methods: methods}
	}
	models := []model{
		{"register", of(Register, 0, Load, Store)},
		{"cas", of(Register, 5, Load, Store, CompareExchange)},
		{"tickets", of(Counter, 9, FetchAdd, Load)},
		{"counter", of(Counter, 0, Increment, Increment, Decrement, Load)},
		{"stack", of(Stack, 0, Push, Pop)},
		{"deep", of(Stack, 0, Push, Push, Push, Pop, Pop)},
		{"repeats", of(Stack, 10, Push, Pop)},
		{"queue", of(Queue, 0, Enqueue, Dequeue)},
	}
	shapes := []model{
		{"eight", workload{clients: 8, clock: 1}},
		{"two", workload{clients: 2}},
		{"lost", workload{clients: 4, clock: 1, lose: n / 4}},
		{"lossy", workload{clients: 4, clock: 1, lose: 200}},
		{"coarse1", workload{clients: 1, clock: 60}},
		{"coarse3", workload{clients: 3, clock: 60}},
	}
	return func(yield func(string, *Object) bool) {
		for _, m := range models {
			for _, s := range shapes {
				w := m.workload
				w.ops, w.clients, w.clock, w.lose = n, s.clients, s.clock, s.lose
				if !yield(m.name+"/"+s.name, w.run(rand.New(rand.NewPCG(9, 9)))) {
					return
				}
			}
		}
	}
}

// misread changes a late result to one from far earlier.
func misread(o *Object) {
	gave := func(op Op) bool { return !op.Pending && op.Result != None && signatures[op.Method].yields != aBool }
	early, late := o.Ops[len(o.Ops)/2:], o.Ops[len(o.Ops)*9/10:]
	a := &late[slices.IndexFunc(late, gave)]
	b := &early[slices.IndexFunc(early, func(op Op) bool { return gave(op) && op.Result != a.Result })]
	a.Result = b.Result
}

func TestOrdinaryHistoriesTakeLinearWork(t *testing.T) {
	const n = 10_000
	for name, o := range ordinary(n) {
		if strings.HasPrefix(name, "repeats/") && len(clientsOf(pointers(o))) > 2 {
			continue // the manual's slow case
		}
		if out := checkObject(t.Context(), o); len(out.Violations)+len(out.Undecided) > 0 || out.Steps > 20*n {
			t.Errorf("%s: %d violations in %d steps", name, len(out.Violations), out.Steps)
		}
		misread(o)
		// Where values repeat, another order may explain the new result.
		mayPass := strings.HasPrefix(name, "cas/") || strings.HasPrefix(name, "repeats/")
		if out := checkObject(t.Context(), o); len(out.Violations) == 0 && !mayPass || len(out.Undecided) > 0 || out.Steps > 20*n {
			t.Errorf("%s, misread: %d violations in %d steps", name, len(out.Violations), out.Steps)
		}
	}
}

// None of these can be cut into short, independent parts.
func TestLongHistoriesWithoutAPause(t *testing.T) {
	const n = 20_000
	number := func(i int) Value { return Value(strconv.Itoa(i)) }
	storeOrLoad := func(i int, call, end int64) Op {
		if i%2 == 0 {
			return Op{Method: Store, Args: [2]Value{number(i)}, Call: call, Return: end}
		}
		return Op{Method: Load, Result: number(i - 1), Call: call, Return: end}
	}
	for name, shape := range map[string]struct {
		kind Kind
		call func(i int) Op
	}{
		"one lost call": {Register, func(i int) Op {
			if i < 2 {
				return Op{Client: "lost", Method: Store, Args: [2]Value{"-1"}, Pending: true}
			}
			return storeOrLoad(i, int64(2*i), int64(2*i+1))
		}},
		"a coarse clock": {Register, func(i int) Op { return storeOrLoad(i, int64(i/20), int64(i/20)) }},
		"no clock":       {Register, func(i int) Op { return storeOrLoad(i, 0, 0) }},
		"always overlapping": {Counter, func(i int) Op {
			return Op{Client: strconv.Itoa(i % 2), Method: FetchAdd, Args: [2]Value{"1"}, Result: number(i), Call: int64(10 * i), Return: int64(10*i + 15)}
		}},
		"a deep stack": {Stack, func(i int) Op {
			if i < n/2 {
				return Op{Method: Push, Args: [2]Value{number(i)}, Call: int64(2 * i), Return: int64(2*i + 1)}
			}
			return Op{Method: Pop, Result: number(n - 1 - i), Call: int64(2 * i), Return: int64(2*i + 1)}
		}},
	} {
		o := &Object{Model: Model{Kind: shape.kind}}
		for i := range n {
			o.add(shape.call(i))
		}
		if out := checkObject(t.Context(), o); len(out.Violations)+len(out.Undecided) > 0 || out.Steps > 2*n {
			t.Errorf("%s: %d violations in %d steps", name, len(out.Violations), out.Steps)
		}
		a, b := &o.Ops[n-1], &o.Ops[n-5]
		a.Result, b.Result = b.Result, a.Result
		if out := checkObject(t.Context(), o); len(out.Violations) != 1 || out.Steps > 2*n {
			t.Errorf("%s, with two results swapped: %d violations in %d steps", name, len(out.Violations), out.Steps)
		}
	}
}

func TestInventedValuesNeedNoSearch(t *testing.T) {
	for _, kind := range []Kind{Register, Counter, Stack, Map} {
		write, read := map[Kind]Method{Register: Store, Counter: Add, Stack: Push, Map: Put}[kind], map[Kind]Method{Register: Load, Counter: Load, Stack: Pop, Map: Get}[kind]
		o, key := &Object{Model: Model{Kind: kind}}, None
		for i := range 1000 {
			op := Op{Client: strconv.Itoa(i), Method: write, Call: int64(i), Pending: true}
			if op.Args[write.Arity()-1] = Value(strconv.Itoa(i)); kind == Map {
				key, op.Args[0] = "1", "1"
			}
			o.add(op)
		}
		o.add(Op{Client: "reader", Method: read, Args: [2]Value{key}, Result: "-7", Call: 2000, Return: 2001})
		c := &checker{ctx: t.Context()}
		if v, _ := c.object(o); v == nil || v.Culprit.Client != "reader" || c.steps > 0 {
			t.Errorf("%s: got %v in %d steps", kind, v != nil, c.steps)
		}
	}
}

// BenchmarkOrdinary checks histories of 300,000 calls, as they are and with a wrong result.
func BenchmarkOrdinary(b *testing.B) {
	for name, o := range ordinary(300_000) {
		for _, form := range []string{"legal", "misread"} {
			if form == "misread" {
				misread(o)
			}
			b.Run(name+"/"+form, func(b *testing.B) {
				var out Outcome
				for b.Loop() {
					out = Check(b.Context(), &History{Objects: []*Object{o}}, 500<<20)
				}
				b.ReportMetric(float64(out.Steps)/float64(len(o.Ops)), "steps/call")
				b.ReportMetric(float64(len(out.Undecided)), "undecided")
			})
		}
	}
}
