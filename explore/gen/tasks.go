package gen

import (
	"fmt"
	"slices"
	"strings"
)

// NewTasks returns a program whose first task starts one or two others, which may be
// local tasks, tasks from spawn, blocking calls or threads.
func NewTasks(seed uint64) Program {
	g := newGenerator(seed, size{name: "tasks", stream: 2})
	g.narrow = true
	for range 1 + g.IntN(2) {
		g.templates = append(g.templates, taskFamilies[g.IntN(len(taskFamilies))]...)
	}
	g.templates = append(g.templates, turns...)
	return g.finish(seed, g.taskProgram())
}

// Each statement of a task is one of these, from one or two families, or of turns.
var taskFamilies = [][]string{
	{
		"SEE(ch0.send($n)); <> SEE(or_zero(ch0.receive()));",
		"SEE(ch0.send($n)); <> SEE(or_zero(ch0.receive_for($n)));",
		"SEE(ch0.send(1)); SEE(ch0.send(2)); ch0.close(); <> for (var v in ch0) { SEE(v); }",
		"SEE(ch1.send($n)); <> var s = async.Select<int>(); s.receive(ch0, (v: int) => v); s.receive(ch1, (v: int) => v + 2); SEE(or_zero(s.$select));",
		"SEE(or_zero(ch0.try_receive()));",
	},
	{
		"SEE(bump(m0));",
		"with (var b = m0.lock()) { var old = b.v; async.yield_now(); b.v = old + $n; }",
		"with (var b = m0.lock()) { async.sleep($n); SEE(bump(m1)); }",
		"with (var b = m1.lock()) { SEE(bump(m0)); }",
		"with (var b = m0.try_lock()) { SEE(m0.is_held()); }",
		"with (var b = m0.lock()) { b.v = 1; c0.notify_$whom(); } <> with (var b = m0.lock()) { c0.wait_while((seen: Box) => seen.v == 0); }",
		"c0.notify_$whom(); <> with (var b = m0.lock()) { SEE(c0.wait_for($n)); SEE(b.v); }",
	},
	{
		"permits.release(); <> permits.acquire();",
		"latch.count_down(); <> latch.wait();",
		"SEE(barrier.wait()); <> SEE(barrier.wait());",
		"SEE(rw.replace(Node($n)).n); <> with (var n = rw.read()) { async.yield_now(); SEE(n.n); }",
		"once0.call(() => { async.yield_now(); x0.store($n); });",
	},
	{
		"x0.store($n); <> SEE(x0.load());",
		"x0.store(1); async.yield_now(); SEE(x1.load()); <> x1.store(1); SEE(x0.load());",
		"SEE(x0.fetch_add($n));",
		"flag.store(true); <> while (!flag.load()) { async.yield_now(); }",
		"flag.store(true); <> while (!flag.load()) {}",
	},
}

var turns = []string{"async.yield_now();", "async.sleep($v);", "SEE(async.is_cancelled());"}

// The ways to start the function %[2]s as t%[1]d, and to wait for it.
var starts = []struct{ start, join string }{
	{"var t%d = async.Task<long>.spawn_local(%s);", joinTask},
	{"var t%d = async.Task<long>.spawn_local(%s);", joinTask},
	{"var t%d = async.spawn<long>(%s);", joinTask},
	{"var t%d = async.spawn<long>(%s);", joinTask},
	{"var t%d = async.Task<long>.spawn_local(() => async.run_blocking<long>(%s));", joinTask},
	{"var t%d = async.Thread.spawn(() => { total.fetch_add(%s()); });", "t%d.join(); SEE(total.load());"},
}

const joinTask = "SEE(t%d.join().ok_or(-1));"

// taskProgram returns the whole source, on one line.
func (g *generator) taskProgram() string {
	var functions, first, joins []string
	for i := range 1 + g.IntN(2) {
		name, how := fmt.Sprint("work", i), starts[g.IntN(len(starts))]
		body := g.mix(g.takeOwed(), g.statements(2))
		if how.join == joinTask && !strings.Contains(how.start, "blocking") {
			body = g.limited(body)
		}
		functions = append(functions, name+"(): long { var r: long = 0; "+body+" return r; }")
		first = append(first, fmt.Sprintf(how.start, i, name))
		if how.join == joinTask && g.oneIn(4) {
			joins = append(joins, fmt.Sprintf("t%d.cancel();", i))
		}
		if how.join != joinTask || !g.oneIn(6) {
			joins = append(joins, g.limited(fmt.Sprintf(how.join, i)))
		}
	}
	first = append(first, g.limited(g.mix(g.takeOwed(), g.pick(turns[0], ""))))
	options := fmt.Sprintf("async.RuntimeOptions().workers(%s).blocking_threads(%s)", g.pick("1", "2"), g.pick("1", "2"))
	body := "var r: long = 0; " + strings.Join(slices.Concat(first, joins), " ") + " print(r);"
	return g.declare(strings.Join(functions, " "), "async.run_with("+options+", () => { "+body+" }); return 0;", false)
}

// limited now and then puts a task's statements under a timeout.
func (g *generator) limited(text string) string {
	if g.oneIn(6) {
		return "with (var limit = async.timeout(" + g.pick("1", "2") + ")) { " + text + " }"
	}
	return text
}
