package gen

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"pepcheck/sched"
)

// NewObserved returns a program like New's, with metrics, log lines, timestamps and ids. Now and then one steers it.
func NewObserved(seed uint64) Program {
	g := newGenerator(seed, observed)
	g.chooseFamilies()
	g.observes = true
	source := g.program()
	for _, d := range observedObjects {
		if mentions(source, d[0]) {
			source = strings.Replace(source, " main(): int {", " "+d[1]+" main(): int {", 1)
		}
	}
	return g.finish(seed, source)
}

var observed = size{"observed", 7, [][]int{{1, 1}, {2}, {2}, {2, 1}}, []int{2: 3, 3: 1}, 0}

var observedObjects = [][2]string{
	{"served", "const served = async.Atomic<int>(0);"},
	{"serial", "const serial = async.Atomic<int>(0);"},
	{"figures", "struct Figures { var hits: int; var spare: int = 2147483646; var last: long; } const figures = async.Mutex<Figures>(Figures());"},
	{"usage", "struct Usage { var of: HashMap<long, int> = HashMap<long, int>(); } const usage = async.Mutex<Usage>(Usage());"},
	{"claims", "struct Claims { var of: Map<int, long> = Map<int, long>(); } const claims = async.Mutex<Claims>(Claims());"},
}

// The statements that only observe, and those that go on to use what was observed.
var (
	observers = []string{
		"served.fetch_add($id);",
		"SEE(served.fetch_add(1)); print(served.load());",
		"print($id + 1); print(served.load() + served.load());",
		"with (var s = figures.lock()) { s.hits += 1; s.last = r; }",
		"with (var s = figures.lock()) { if (r % 2 == 0) { s.hits -= $id; } print(s.hits); }",
		"with (var s = usage.lock()) { if (!s.of.contains(r)) { s.of[r] = 0; } s.of[r] += 1; }",
		"with (var s = usage.lock()) { s.of[1] += 1; for (var entry in s.of) { print(entry.1); } }",
		"print(os.Instant.now().elapsed().microseconds());",
		"const began = os.Instant.now(); served.fetch_add(1); print(os.Instant.now() - began);",
		"const mine = serial.fetch_add(1); with (var s = claims.lock()) { s.of[mine] = $id; SEE(s.of.contains(mine)); SEE(s.of.count); }",
	}
	steerers = []string{
		"SEE(served.fetch_add(1));",
		"SEE(served.load());",
		"SEE(($id).to_string() == \"2\");",
		"with (var s = figures.lock()) { s.spare += 1; }",
		"with (var s = figures.lock()) { s.hits += 800000000 + r % 2 * 500000000; }",
		"with (var s = figures.lock()) { s.hits += 1; SEE(s.hits); }",
		"with (var s = figures.lock()) { s.hits += 1; SEE(s.last); }",
		"with (var s = figures.lock()) { s.hits += 1; SEE(served.exchange(1)); }",
		"with (var s = usage.lock()) { s.of[$id] += 1; SEE(s.of.count); }",
		"with (var s = claims.lock()) { s.of[serial.fetch_add(1)] = $id; SEE(s.of.first().value().1); }",
	}
)

// observe adds some of those to the body of the thread that is being written.
func (g *generator) observe(body string) string {
	for range 1 + g.IntN(2) {
		statement := g.pick(observers...)
		if g.oneIn(5) {
			statement = g.pick(steerers...)
		}
		if !g.looping || !mentions(statement, "os") { // plain enumeration takes long to give up on those
			body = g.mix(body, "{ "+strings.ReplaceAll(statement, "$id", g.id)+" }")
		}
	}
	return body
}

// NewGuarded returns a program like NewTimed's, in which most limits are longer than most runs.
func NewGuarded(seed uint64, clock sched.Clock) Program {
	g := timed{Rand: rand.New(rand.NewPCG(seed, 0x72)), guards: true}
	return g.program(fmt.Sprintf("guarded_%d_%s.pep", seed, clock), clock)
}
