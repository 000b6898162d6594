package gen

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A worker is a thread body that main starts one or more times.
type worker struct {
	body    string
	copies  int
	forever bool
}

// A cast is the threads of a program, and what main does beside them.
type cast struct {
	workers []worker
	main    string
	threads int
}

func mentions(text, name string) bool {
	separates := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Contains(text, name) && slices.Contains(strings.FieldsFunc(text, separates), name)
}

// cast writes the threads. The more there are, the less each does.
func (g *generator) cast() cast {
	shape := g.size.shapes[g.IntN(len(g.size.shapes))]
	var c cast
	for _, copies := range shape {
		c.threads += copies
	}
	budget := g.size.budgets[c.threads]
	for i, copies := range shape {
		g.id = strconv.Itoa(i + 1)
		if copies > 1 && g.oneIn(3) {
			g.id = "(twin + 1)"
		}
		g.looping = i == 0 && (g.oneIn(16) || g.config.Endless && !g.oneIn(4))
		w := worker{copies: copies, forever: g.looping}
		if w.body = g.takeOwed(); w.body == "" || cost(w.body) < budget/2 {
			w.body = g.mix(w.body, g.statements(budget-cost(w.body)))
		}
		if g.observes {
			w.body = g.observe(w.body)
		}
		c.workers = append(c.workers, w)
	}
	g.id, g.looping = "4", false
	if c.main = g.takeOwed(); c.threads == 1 && cost(c.main) < budget/2 || c.main == "" && g.oneIn(2*c.threads) {
		c.main = g.mix(c.main, g.statements(budget-2*c.threads))
	}
	if last := &c.workers[len(c.workers)-1]; !last.forever {
		last.body = g.mix(last.body, g.takeOwed())
	}
	return c
}

func (g *generator) takeOwed() string {
	text := strings.Join(g.owed, " ")
	g.owed = nil
	return text
}

// mix joins two pieces of code in either order.
func (g *generator) mix(a, b string) string {
	if g.oneIn(2) {
		a, b = b, a
	}
	return strings.TrimSpace(a + " " + b)
}

// report returns how worker i makes known what it saw, and how main learns it.
func (g *generator) report(i int, w worker) (tell, learn string) {
	switch {
	case !strings.Contains(w.body, "SEE"):
		return "", ""
	case w.forever || g.oneIn(10):
		return fmt.Sprintf("assert(r %% 5 != %d, \"saw\");", g.IntN(5)), ""
	case g.oneIn(16):
		return "print(r);", ""
	case g.oneIn(4) || w.copies > 1 && g.oneIn(2):
		return fmt.Sprintf("with (var b = ledger.lock()) { b.v += r * (r + %d); }", i), "with (var b = ledger.lock()) { SEE(b.v); }"
	case w.copies > 1:
		return "total.fetch_add(r * r);", "SEE(total.load());"
	}
	return fmt.Sprintf("out%d.store(r);", i), fmt.Sprintf("SEE(out%d.load());", i)
}

// program returns the whole source, on one line.
func (g *generator) program() string {
	c := g.cast()
	code := c.main
	for _, w := range c.workers {
		code += " " + w.body
	}
	// Closures hand a local to the threads; functions can reach only module variables.
	local := g.oneIn(3)
	captures := local || mentions(code, "token")

	var functions, spawns, learnt []string
	for i, w := range c.workers {
		tell, learn := g.report(i, w)
		if !slices.Contains(learnt, learn) {
			learnt = append(learnt, learn)
		}
		if g.size.passes > 0 {
			w.body = g.repeat(w)
		}
		body := "var r: long = 0; " + w.body + " " + tell
		if w.forever {
			body = "while (true) { " + body + " }"
		}
		start := "() => { " + body + " }"
		named := !captures && !mentions(body, "twin") && !g.oneIn(4)
		if named {
			start = "work" + strconv.Itoa(i)
			functions = append(functions, start+"() { "+body+" }")
		}
		spawn := "threads.append(async.Thread.spawn(" + start + ")); "
		if w.copies == 1 || named && g.oneIn(2) {
			spawns = append(spawns, strings.Repeat(spawn, w.copies))
		} else {
			spawns = append(spawns, fmt.Sprintf("for (var twin in 0..%d) { %s}", w.copies, spawn))
		}
	}
	// Main usually acts after the last spawn, but what it does earlier sets the threads apart.
	at := len(spawns)
	if g.oneIn(8) {
		at = g.IntN(at)
	}
	middle := strings.Join(slices.Insert(spawns, at, c.main), " ")
	if mentions(middle, "token") {
		middle = "{ const token = Token(1); " + middle + " }"
	}

	joins, joinedAll := g.joins(c)
	rest := middle + " " + joins
	if joinedAll || g.oneIn(2) {
		rest += " " + strings.Join(learnt, " ") + " " + g.finals(code)
	}
	g.looping = c.workers[0].forever
	return g.declare(strings.Join(functions, " "), "var r: long = 0; var threads = Array<async.Thread>(); "+rest+" "+g.ending(), local)
}

// repeat puts a worker's body in a loop that only counts.
func (g *generator) repeat(w worker) string {
	body, copies := w.body, w.copies
	end := strconv.Itoa(g.size.passes - g.IntN(2))
	if copies > 1 && g.oneIn(4) {
		end = g.pick("1 + twin", "twin")
	}
	if copies > 1 && !w.forever && g.oneIn(3) {
		body = g.mix(body, g.pick("print(twin);", "tally.fetch_add(1);", "tally.fetch_add(twin);", "SEE(tally.fetch_add(1));"))
	}
	if g.oneIn(2) {
		return "for (var pass in " + g.pick("0..", "1..>") + "(" + end + ")) { " + body + " }"
	}
	return "var pass = 0; const passes = " + end + "; while (pass < passes) { " + g.mix(body, "pass++;") + " }"
}

// joins returns how main waits for the threads, and whether it waits for all.
func (g *generator) joins(c cast) (text string, all bool) {
	last := strconv.Itoa(c.threads - 1)
	const each = "for (var thread in threads) { thread.join(); }"
	switch g.IntN(20) {
	case 0, 1:
		return "", false
	case 2:
		return "threads[0].join();", false
	case 3:
		return "threads[" + last + "].join();", false
	case 4:
		return "threads = Array<async.Thread>();", false
	case 5:
		return "while (!threads.is_empty) { threads.remove_at(threads.count - 1).join(); }", true
	case 6:
		return "for (var thread in threads) { thread.join(); SEE(x0.load()); }", true
	case 7:
		return "const first = threads.remove_at(0); threads.append(async.Thread.spawn(() => { first.join(); })); " + each, true
	case 8:
		return g.pick("SEE(threads[0].is_finished()); "+each, "with (var b = m1.lock()) { "+each+" }"), true
	}
	return each, true
}

var droppable = regexp.MustCompile(`[Tt]oken|owner|keeper`)

// finals returns what main observes at the end of the objects that code mentions.
func (g *generator) finals(code string) string {
	if droppable.MatchString(code) {
		code += " log"
	}
	var finals []string
	for _, o := range objects {
		if mentions(code, o.name) && !g.oneIn(5) {
			finals = append(finals, o.final)
		}
	}
	return strings.Join(finals, " ")
}

// ending makes r an outcome, or else a failure, which a search must find even when
// it is not asked for outcomes.
func (g *generator) ending() string {
	if g.oneIn(2) {
		return "print(r); return 0;"
	}
	const rungs, prime = 24, 29
	var ladder strings.Builder
	for i := range rungs {
		fmt.Fprintf(&ladder, "assert(r %% %d != %d, \"rung\"); ", prime, i+prime-rungs)
	}
	return ladder.String() + "return (r % 100) as int;"
}

// declare puts main and the functions in a program with all that they mention.
func (g *generator) declare(functions, main string, local bool) string {
	observe := func(text string) string { return sighting.ReplaceAllString(text, "r = see(r, ($1) as long);") }
	functions, main = observe(functions), observe(main)
	token := "[Shared] struct Token { const n: int; const a: async.Atomic<int>; " +
		"construct(this.n = 0) { a = async.Atomic<int>(0); } destruct { " + g.pick(destructors...) + " } }"

	var types, globals, locals string
	used := func(name string) bool {
		return mentions(strings.Join([]string{types, globals, locals, functions, main}, " "), name)
	}
	for _, o := range slices.Backward(objects) {
		if types == "" && (used("Token") || used("primed")) {
			types = token + " "
		}
		if !used(o.name) {
			continue
		}
		line := "const " + o.name + " = " + g.expand(o.value, 0) + "; "
		if local && !o.global {
			locals = line + locals
		} else {
			globals = line + globals
		}
	}
	for _, d := range slices.Backward(declarations) {
		if used(d.name) {
			types = d.text + " " + types
		}
	}
	imports := "import async; "
	for _, module := range []string{"os", "process", "random"} {
		if used(module) {
			imports += "import " + module + "; "
		}
	}
	return imports + types + globals + functions + " main(): int { " + locals + main + " }"
}
