package gen

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"pepcheck/sched"
)

// NewWaits returns a program whose threads pass tokens through a Condition, not always with a
// notification, and that may end before they do. Each wait and each spawn has a line to itself,
// and the condition of every wait is that the field n is not 0. A step follows each before n changes.
func NewWaits(seed uint64) Program {
	const stream = 0x77616974
	random := rand.New(rand.NewPCG(seed, stream))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	timed := random.IntN(2) == 0
	take := func() string {
		wait := pick("while (s.n == 0) { c.wait(); }", "c.wait_while((v: S): bool => v.n == 0);")
		if timed {
			wait = pick(wait, "while (s.n == 0) { c.wait_for(LIMIT); }", "c.wait_while_for(LIMIT, (v: S): bool => v.n == 0);",
				"while (s.n == 0 && c.wait_for(LIMIT)) {}")
		}
		return "with (var s = m.lock()) {\n" + strings.ReplaceAll(wait, "LIMIT", pick("10", "20")) + "\nprint(s.n);\nif (s.n > 0) { s.n -= 1; }\n}\n"
	}
	give := func() string {
		notify := pick("c.notify_one();", "c.notify_all();")
		if timed {
			notify = pick(notify, "")
		}
		return "with (var s = m.lock()) {\nif (s.n < 2) { s.n += 1; }\n" + notify + "\n}\n"
	}
	body := func(loops bool) string {
		switch n := random.IntN(8); {
		case n < 2 && loops:
			return "while (!done.load()) {\n" + take() + give() + "}\n"
		case n == 2 && loops:
			return "while (!done.load()) {}\n"
		case n < 5:
			return take() + give()
		case n == 5:
			return take()
		case n == 6 && timed:
			return "async.Thread.sleep(15);\n" + give()
		}
		return give()
	}

	source := "import async;\nstruct S { var n: int = " + pick("0", "1", "1") + "; }\nconst m = async.Mutex<S>(S());\nconst c = m.condition();\n" +
		"const done = async.Atomic<bool>(false);\nmain(): int {\n"
	joins, work := "", ""
	for i := range 1 + random.IntN(2) {
		if work == "" || random.IntN(3) > 0 {
			work = body(true)
		}
		source += fmt.Sprintf("var t%d = async.Thread.spawn(() => {\n%s});\n", i, work)
		joins += pick(fmt.Sprintf("t%d.join();\n", i), "")
	}
	source += body(false) + pick("done.store(true);\n", "done.store(true);\n", "") + joins +
		pick("return 0;\n", "return 0;\n", "with (var s = m.lock()) { return s.n; }\n") + "}\n"
	config := sched.Config{Memory: sched.ReleaseAcquire, Clock: sched.AnyClock, CPUs: 2, NoSpurious: random.IntN(3) == 0}
	if random.IntN(3) == 0 && timed {
		config.Clock = sched.IdleClock
	}
	return Program{Name: fmt.Sprintf("waits%d.pep", seed), Source: source, Config: config}
}
