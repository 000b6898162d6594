package gen

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"pepcheck/sched"
)

// TimedBits is how many things a program from NewTimed observes.
const TimedBits = 3

// NewTimed returns a program whose threads sleep, wait with limits and read the clock, all
// for a few milliseconds. It ends in one of several assertions, which tells what they saw.
func NewTimed(seed uint64, clock sched.Clock) Program {
	g := timed{Rand: rand.New(rand.NewPCG(seed, 0x71))}
	return g.program(fmt.Sprintf("timed_%d_%s.pep", seed, clock), clock)
}

func (g *timed) program(name string, clock sched.Clock) Program {
	g.bodies = make([]string, 2)
	reads := g.IntN(3) > 0
	for range 4 + g.IntN(2) {
		g.bodies[g.IntN(2)] += "    " + g.statement(reads) + "\n"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "# clock: %s\n# memory: sc\n# spurious: false\n%s", clock, timedHead)
	for i, body := range g.bodies {
		fmt.Fprintf(&text, "work%d(): int {\n    var seen = 0;\n", i)
		if reads {
			text.WriteString("    var mark = os.Instant.now();\n")
		}
		fmt.Fprintf(&text, "%s    return seen;\n}\n", body)
	}
	text.WriteString("main() {\n    var other = async.Thread.spawn(() => { result.store(work1()); });\n")
	text.WriteString("    var seen = work0();\n    other.join();\n    seen += result.load();\n")
	// Under sched.Config.LongStalls main is test code, and check is not.
	for _, end := range []string{"    check(seen);\n}\ncheck(seen: int) {\n", "}\n"} {
		for range 1 << (TimedBits - 1) {
			fmt.Fprintf(&text, "    assert(seen != %d, \"seen\");\n", g.code)
			g.code++
		}
		text.WriteString(end)
	}
	config := sched.Config{Memory: sched.Sequential, Clock: clock, CPUs: 2, NoSpurious: true}
	return Program{Name: name, Source: text.String(), Config: config}
}

const timedHead = `import async;
import os;
struct Box { var ready: bool = false; var stamped: bool = false; var stamp: os.Instant; }
const box = async.Mutex<Box>(Box());
const changed = box.condition();
const flag = async.Atomic<bool>(false);
const result = async.Atomic<int>(0);
const queue = async.Channel<int>();
`

type timed struct {
	*rand.Rand
	guards bool // see NewGuarded
	bodies []string
	code   int // of the next assertion
	bits   int // observations so far
}

// note returns a statement that records whether a condition holds.
func (g *timed) note(condition string) string {
	if g.bits == TimedBits {
		return fmt.Sprintf("if (%s) { seen += 0; }", condition)
	}
	g.bits++
	return fmt.Sprintf("if (%s) { seen += %d; }", condition, 1<<(g.bits-1))
}

func (g *timed) statement(reads bool) string {
	const untimedKinds, kinds = 8, 14
	span, kind := 1+g.IntN(4), g.IntN(untimedKinds)
	if reads {
		kind = g.IntN(kinds)
	}
	sleep := fmt.Sprintf("async.Thread.sleep(%d); ", span)
	if g.guards {
		span *= 1 + g.IntN(6)
	}
	switch kind {
	case 0:
		return sleep
	case 1:
		return sleep + "flag.store(true);"
	case 2:
		return sleep + "queue.send(1);"
	case 3:
		return "with (var b = box.lock()) { b.ready = true; changed.notify_all(); }"
	case 4:
		return sleep + g.note("flag.load()")
	case 5:
		return g.note(fmt.Sprintf("queue.receive_for(%d).is_ok()", span))
	case 6:
		return "with (var b = box.lock()) { " + g.note(fmt.Sprintf("changed.wait_while_for(%d, (v: Box): bool => !v.ready)", span)) + " }"
	case 7:
		return "flag.store(true); queue.send(1);"
	case 8:
		return "mark = os.Instant.now();"
	case 9:
		return g.note(fmt.Sprintf("mark.elapsed().milliseconds() >= %d", span))
	case 10:
		return g.note(fmt.Sprintf("os.Instant.now() < mark + os.Duration.from_milliseconds(%d)", span))
	case 11:
		return "with (var b = box.lock()) { b.stamp = os.Instant.now(); b.stamped = true; }"
	case 12:
		return "with (var b = box.lock()) { " + g.note(fmt.Sprintf("b.stamped && b.stamp.elapsed().milliseconds() >= %d", span)) + " }"
	}
	return fmt.Sprintf("with (var b = box.lock()) { while (!b.ready) { var waited = mark.elapsed().milliseconds(); "+
		"if (waited >= %[1]d) { break; } changed.wait_for(%[1]d - waited); } %s }", span, g.note("b.ready"))
}
