package gen

import (
	"fmt"
	"slices"
	"strings"
)

// NewLong returns a correct program whose two threads make so many passes, over so much
// data, that projection, pages and the abstraction switch on with their usual thresholds.
func NewLong(seed uint64) Program {
	g := newGenerator(seed, size{name: "long", stream: 4})
	g.config.Endless, g.narrow = false, true
	var functions []string
	for i := range 2 {
		passes := fmt.Sprint(48 + g.IntN(8))
		turn := int(seed%25) * (1 + i*g.IntN(5)) // so that a few seeds in a row have every loop and body
		body := g.expand(longBodies[(turn+turn/5)%len(longBodies)], 0)
		loop := strings.NewReplacer("PASSES", passes, "BODY", body).Replace(longLoops[turn%len(longLoops)])
		functions = append(functions, fmt.Sprintf("work%d() { var r: long = 0; var log0 = Log(); %s out%[1]d.store(log0.count); }", i, loop))
	}
	if seed%2 == 0 {
		functions[1] = ""
	}
	main := "var r: long = 0; var one = async.Thread.spawn(work0); var another = async.Thread.spawn(work" +
		fmt.Sprint(seed%2) + "); one.join(); another.join(); "
	code := strings.Join(functions, " ")
	if mentions(code, "shelf") {
		main = "with (var s = shelf.lock()) { s.items.resize(600, 1); } " + main
	}
	finals := slices.Concat([]string{g.finals(code)}, []string{"print(r); return 0;"})
	return g.finish(seed, g.declare(code, main+strings.Join(finals, " "), false))
}

var longLoops = []string{
	"for (var i in 0..PASSES) { BODY }",
	"var i = 0; while (i < PASSES) { BODY i++; }",
	"for (var letter in \"a\".repeat(PASSES)) { BODY }",
	"var items = Array<int>(); items.resize(PASSES, 1); for (var item in items) { BODY }",
	"var table = OrderedMap<int, int>(); for (var i in 0..PASSES) { table[i] = i; } for (var (key, value) in table) { BODY }",
}

var longBodies = []string{
	"with (var b = m0.lock()) { b.v += $n; }",
	"log0.note(bump(m0) * 0);",
	"log0.note(x0.fetch_add(1) * 0);",
	"with (var s = shelf.lock()) { s.items[$n * 270] += 1; s.box.v = s.items[270]; }",
	"with (var n = rw.write()) { n.a.store(n.a.load() + 1); }",
}
