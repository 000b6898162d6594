package gen

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"pepcheck/sched"
)

// NewSelects returns a program whose threads meet in Selects on three channels. Each sums up what
// it has seen, and main fails on a line that depends on those sums, so that its bugs stand for its outcomes.
func NewSelects(seed uint64) Program {
	const stream, endings = 0x73656c65, 13
	random := rand.New(rand.NewPCG(seed, stream))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	channel := func() string { return pick("c0", "c0", "c1", "c1", "c2") }
	operation := func() string {
		switch random.IntN(12) {
		case 0, 1:
			return fmt.Sprintf("%s.send(%d);\n", channel(), 1+random.IntN(2))
		case 2:
			return channel() + ".close();\n"
		case 3:
			return fmt.Sprintf("seen = 3 * seen + or_zero(%s.%s());\n", channel(), pick("receive", "try_receive"))
		case 4:
			return pick("flag.store(1);\n", "seen = 3 * seen + flag.load();\n", "seen = 3 * seen + "+channel()+".count as int;\n")
		}
		text := "{\nvar s = async.Select<int>();\n"
		for arm := range 2 + random.IntN(5)/4 {
			if random.IntN(2) == 0 {
				text += fmt.Sprintf("s.send(%s, %d, (): int => %d);\n", channel(), 1+arm, 7+arm)
			} else {
				text += fmt.Sprintf("s.receive(%s, (v: int): int => v + %d);\n", channel(), 2*arm)
			}
		}
		const wait = "seen = 3 * seen + or_zero(s.wait());\n"
		return text + wait + pick("", "", "", "", "", wait, "seen += or_zero(s.try_wait());\n") + "}\n"
	}
	body := func() string {
		if random.IntN(12) == 0 { // which only the second arm ends
			return "while (true) {\nvar s = async.Select<int>();\ns.send(c1, 1, (): int => 1);\ns.send(c2, 1, (): int => 0);\n" +
				"if (or_zero(s.wait()) == 0) { break; }\nc1.try_receive();\n}\n"
		}
		return operation() + pick("", operation())
	}

	var b strings.Builder
	b.WriteString("import async;\nconst c0 = async.Channel<int>(1);\nconst c1 = async.Channel<int>(2);\nconst c2 = async.Channel<int>();\n" +
		"const flag = async.Atomic<int>(0);\nconst total = async.Atomic<int>(0);\n" +
		"or_zero(r: Result<int>): int { return r is Ok ? r.value() : 0; }\nmain() {\nvar seen = 0;\n" +
		pick("", "c0.send(1);\n") + pick("", "c1.send(2);\n", "c1.send(2);\nc1.send(1);\n") + "var threads = Array<async.Thread>();\n")
	for thread := range 2 {
		fmt.Fprintf(&b, "for (var copy in 0..%d) {\nthreads.append(async.Thread.spawn(() => {\nvar seen = 0;\n%stotal.fetch_add(%d * seen);\n}));\n}\n",
			1+thread*random.IntN(4)/3, body(), 1+4*thread)
	}
	b.WriteString(operation() + pick("", "c2.send(1);\nc2.send(2);\n", "c0.close();\nc1.close();\nc2.close();\n"))
	if random.IntN(5) > 0 {
		b.WriteString("for (var thread in threads) { thread.join(); }\nseen += total.load();\n")
		for ending := range endings {
			fmt.Fprintf(&b, "assert(seen %% %d != %d, \"an ending\");\n", endings, ending)
		}
	}
	return Program{
		Name: fmt.Sprintf("selects%d.pep", seed), Source: b.String() + "}\n",
		Config: sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2},
	}
}
