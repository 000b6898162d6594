package gen

import "regexp"

// edgeFamilies aim at what the searches share with plain enumeration, or take for granted
// between two operations: where a step may be cut, which slot an object gets, what local
// code can reach, and when it runs.
var edgeFamilies = []family{
	{4, []string{ // [Value] receivers and iterators around shared operations
		"var log0 = Log(); for (var i in 0..2) { log0.note($x.fetch_add(1)); } SEE(log0.last);",
		"var log0 = Log(); log0.note(bump($m)); log0.note($x.exchange($n)); SEE(log0.last);",
		"var pair = Pair(); for (var i in 0..2) { pair.both($x); } SEE(pair.inner.last + pair.turns);",
		"var pair = Pair(); for (var i in 0..2) { pair.inner.note($x.fetch_add($n)); } SEE(pair.inner.last);",
		"for (var letter in \"aé\") { with (var b = $m.lock()) { b.v = (b.v * 2 + $id) % 5; } }",
		"for (var letter in \"ab\") { SEE($x.exchange($n)); }",
		"for (var item in [1, 2]) { with (var b = $m.lock()) { b.v = (b.v * 2 + item) % 5; } }",
		"var table = [1: 3, 2: 4]; for (var (key, value) in table) { SEE($x.exchange(key) + value); }",
		"var table = [\"a\": 1, \"b\": 2]; for (var (key, value) in table) { with (var b = $m.lock()) { b.v = value; } }",
		"with (var table = book.lock()) { for (var (key, value) in table) { SEE(key); } } <> with (var table = book.lock()) { table.remove($n); }",
		"var log0 = Log(); for (var got in $ch) { log0.note(got); } SEE(log0.last); <> $ch.send(1); $ch.send(2); $ch.close();",
	}},
	{4, []string{ // locks of every kind that are made late, and so take each other's slots
		"var own = async.RwLock<int>(0); with (var n = own.write()) { $y.fetch_or(0); $x.store($n); } " +
			"<> var own = async.RwLock<int>(0); with (var n = own.write()) { $y.fetch_or(0); SEE($x.load()); }",
		"var own = async.RwLock<int>(0); with (var n = own.$mode()) { BODY }",
		"var own = async.Mutex<Box>(Box(0)); with (var b = own.lock()) { $y.fetch_or(0); SEE($x.exchange($n)); SEE($x.load()); }",
		"var own = async.Semaphore(1); with (own.permit()) { BODY }",
		"var own = async.Once(); own.call(() => { $y.fetch_or(0); $x.store($n); });",
		"for (var i in 0..2) { var own = async.RwLock<int>(0); with (var n = own.write()) { SEE($y.exchange($n)); $x.store(i); } }",
		"var own = async.RwLock<Node>(Node(0)); jobs.send(() => { with (var n = own.$mode()) { n.a.store(1); $x.store(1); } }); " +
			"with (var n = own.$mode()) { SEE(n.a.load()); SEE($x.load()); } <> var job = jobs.receive().value(); job();",
		"while (gate.compare_exchange(0, 0)) {} <> gate.store(1);",
		"SEE($x.load());",
	}},
	{2, []string{ // panic hooks
		"set_panic_hook((message: String, place: String) => { process.exit(1); });",
		"set_panic_hook((message: String, place: String) => { log.store(1); });",
		"set_panic_hook((message: String, place: String) => { async.Latch(1).wait(); });",
		"take_panic_hook();",
		"assert($x.load() != $n, \"hooked\"); <> $x.store($n);",
		"SEE(6 / ($x.load() - 1)); <> $x.store(1);",
	}},
	{3, []string{ // timers that start, and are read, between other operations
		"var a = async.Thread.spawn(() => { async.Thread.sleep($v); }); var b = async.Thread.spawn(() => { async.Thread.sleep(3); }); " +
			"a.join(); var limit = async.timeout(2); b.join(); SEE(limit.is_expired());",
		"var limit = async.timeout(2); var a = async.Thread.spawn(() => { async.Thread.sleep($v); }); " +
			"var b = async.Thread.spawn(() => { async.Thread.sleep(3); }); a.join(); var early = limit.is_expired(); b.join(); SEE(early);",
		"var limit = async.timeout($n); BODY SEE(limit.is_expired());",
		"with (var b = $m.lock()) { var limit = async.timeout(1); with (var c = $k.lock()) { SEE(limit.is_expired()); } } " +
			"<> with (var c = $k.lock()) { async.Thread.sleep(2); }",
		"async.Thread.sleep($n);",
	}},
	{2, []string{ // what is left to chance
		"if (random.next_bool()) { BODY }",
		"$x.store(random.next_int(0..3));",
		"with (var b = (random.next_bool() ? m0 : m1).lock()) { b.v = $n; }",
		"SEE(random.choose([1, 2]) + $x.exchange($n));",
		"SEE(random.next_double() < 0.5);",
		"var keys = HashSet<int>([1, 2]); for (var key in keys) { $x.store(key); } <> SEE($x.load());",
		"var one = Node(1); var another = Node(2); SEE(hash(one) < hash(another));",
	}},
	{2, []string{ // aliases that compiler/safety misses: data races, which no search may prove
		"var order = Order(); order.settle(orders.send(move(order))); <> SEE(orders.receive().value().total);",
		"var order = Order(); order.grow(orders.send(move(order))); <> SEE(orders.receive().value().items.count);",
		"var order = Order(); order.settle(desk.replace(move(order)) === __null); <> with (var o = desk.lock()) { SEE(o.total); }",
		"with (var b = $m.lock()) { $c.wait_for(1); SEE(b.v); } <> $m.replace(Box(2)).v = 3;",
		"Early(earlies, $x); <> SEE(earlies.receive().value().size);",
	}},
}

// aliasing matches the statements that can leave two threads with one value.
var aliasing = regexp.MustCompile(`move\(order\)|Early\(|(m[01]|shelf)\.replace\(`)

// MayRace reports whether p may have a data race, so that a search may refuse it.
func (p Program) MayRace() bool { return aliasing.MatchString(p.Source) }
