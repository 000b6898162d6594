package gen

// An object is a shared variable that templates can mention.
type object struct {
	name   string
	value  string // its initialiser, a template
	final  string // what main may observe of it at the end, a template
	global bool   // it is never a local of main
}

// objects lists each object after those that its initialiser mentions.
var objects = []object{
	{name: "log", value: "async.Atomic<int>(0)", final: "SEE(log.load());", global: true},
	{name: "x0", value: "async.Atomic<int>(0)", final: "SEE(x0.load());"},
	{name: "x1", value: "async.Atomic<int>(0)", final: "SEE(x1.load());"},
	{name: "flag", value: "async.Atomic<bool>(false)"},
	{name: "gate", value: "async.Atomic<int>(0)"},
	{name: "wide", value: "async.Atomic<(long, long)>((0, 0))", final: "SEE(wide.load().1);"},
	{name: "top", value: "async.Atomic<Node>(Node(0))", final: "SEE(top.load().n); SEE(top.load().a.load());"},
	{name: "node", value: "Node(0)", final: "SEE(node.a.load());"},
	{name: "m0", value: "async.Mutex<Box>(Box(0))", final: "with (var b = m0.lock()) { SEE(b.v); }"},
	{name: "m1", value: "async.Mutex<Box>(Box(0))", final: "with (var b = m1.lock()) { SEE(b.v); }"},
	{name: "c0", value: "m0.condition()"},
	{name: "c1", value: "m1.condition()"},
	{name: "other", value: "m0.condition()"},
	{name: "shelf", value: "async.Mutex<Shelf>(Shelf())", final: "with (var s = shelf.lock()) { SEE(s.box.v); SEE(s.items.count); }"},
	{name: "moved", value: "shelf.condition()"},
	{name: "vault", value: "async.Mutex<Node>(Node(0))", final: "with (var n = vault.lock()) { SEE(n.a.load()); }"},
	{name: "ch0", value: "async.Channel<int>($room)", final: "SEE(or_zero(ch0.try_receive()));"},
	{name: "ch1", value: "async.Channel<int>($room)", final: "SEE(ch1.count);"},
	{name: "nodes", value: "async.Channel<Node>()"},
	{name: "boxes", value: "async.Channel<Box>(1)"},
	{name: "locks", value: "async.Channel<async.Mutex<Box>>()"},
	{name: "jobs", value: "async.Channel<async.ThreadBody>()"},
	{name: "handles", value: "async.Channel<async.Thread>()"},
	{name: "rw", value: "async.RwLock<Node>(Node(0))", final: "with (var n = rw.read()) { SEE(n.n); SEE(n.a.load()); }"},
	{name: "permits", value: "async.Semaphore($room)", final: "SEE(permits.try_acquire());"},
	{name: "barrier", value: "async.Barrier(2)"},
	{name: "latch", value: "async.Latch($n)"},
	{name: "once0", value: "async.Once()"},
	{name: "once1", value: "async.Once()"},
	{name: "lazy", value: "async.Lazy<Node>(() => Node(x0.load()))"},
	{name: "mine", value: "async.ThreadLocal<int>()"},
	{name: "owner", value: "async.Atomic<Token>(Token(3))"},
	{name: "tokens", value: "async.Channel<Token>()"},
	{name: "keeper", value: "async.Mutex<Token>(Token(3))"},
	{name: "stash", value: "async.ThreadLocal<Token>()"},
	{name: "out0", value: "async.Atomic<long>(0)", global: true},
	{name: "out1", value: "async.Atomic<long>(0)", global: true},
	{name: "out2", value: "async.Atomic<long>(0)", global: true},
	{name: "total", value: "async.Atomic<long>(0)", global: true},
	{name: "ledger", value: "async.Mutex<Box>(Box(0))", global: true},
}

// declarations are added to a program that mentions their name. Each comes after
// those that it mentions.
var declarations = []struct{ name, text string }{
	{"see", "see(r: long, value: long): long { return (r * 11 + value + 1) % 100003; }"},
	{"or_zero", "or_zero(result: Result<int>): int { return result.is_err() ? 0 : result.value(); }"},
	{"Box", "struct Box { var v: long; construct(this.v = 0) {} }"},
	{"Node", "[Shared] struct Node { const n: int; const a: async.Atomic<int>; construct(this.n = 0) { a = async.Atomic<int>(0); } }"},
	{"Shelf", "struct Shelf { var box: Box; var node: Node; var items: Array<int>; " +
		"construct() { box = Box(0); node = Node(0); items = Array<int>(); } }"},
	{"depth", "[ThreadLocal] var depth: int = 0;"},
	{"carried", "[ThreadLocal] var carried: Token;"},
}

// destructors are the bodies that Token's destructor may have.
var destructors = []string{
	"log.store(n);",
	"log.store(a.load() + 1);",
	"log.fetch_add(n + a.load() * 4);",
	"if (a.load() == 1) { log.store(n); }",
	"assert(a.load() != 2, \"dropped\");",
	"print(n);",
}

// A family is a set of statement templates that contend with each other.
//
// In a template, $x and $y are the two atomics in either order, as $m and $k are
// the mutexes, $ch and $ch2 the channels, and $once and $once2 the Onces; $c is the
// condition of $m. $n is 1 or 2, $v is 0 to 2, and $id tells twins apart. BODY is
// any statement of the program's families, and SEE(e) makes e part of the outcome.
// What follows " <> " is the counterpart, which usually goes to another thread.
type family struct {
	weight    int
	templates []string
}

var atomics = family{6, []string{
	"$x.store($n);",
	"$x.store($id);",
	"SEE($x.load());",
	"SEE($x.load()); SEE($y.load());",
	"$x.store($n); SEE($y.load());",
	"$x.store(1); SEE($y.load()); <> $y.store(1); SEE($x.load());",
	"$x.store(1); $y.store(1); <> SEE($y.load()); SEE($x.load());",
	"$x.store(1); $y.store(2); <> $y.store(1); $x.store(2);",
	"$x.store(1); $y.store(1); <> SEE($y.compare_exchange(0, 2)); SEE($x.load());",
	"$x.store($y.load() + 1);",
	"SEE($x.exchange($v));",
	"SEE($x.compare_exchange($v, $n));",
	"SEE($x.fetch_add($v));",
	"$x.fetch_add(1);",
	"SEE($x.fetch_sub(1) + 8);",
	"SEE($x.fetch_or($n));",
	"SEE($x.fetch_and($n));",
	"SEE($x.fetch_xor($n));",
	"if ($x.load() == $v) { BODY }",
	"if ($x.compare_exchange(0, $n)) { BODY } else { SEE($y.load()); }",
	"assert($x.load() != $n, \"seen\");",
	"wide.store(($n, $n)); <> SEE(wide.load().0);",
}}

var families = []family{
	atomics,
	{3, []string{ // spin and retry loops
		"while ($x.load() == 0) {} <> $x.store(1);",
		"while (!flag.load()) {} SEE($x.load()); <> $x.store($n); flag.store(true);",
		"while (!gate.compare_exchange(0, 1)) {} BODY gate.store(0);",
		"while (gate.exchange(1) == 1) {} $x.store($x.load() + 1); gate.store(0);",
		"var old = $x.load(); while (!$x.compare_exchange(old, old + 1)) { old = $x.load(); } SEE(old);",
		"while ($x.compare_exchange(0, 0)) {} SEE($y.load()); <> $y.store(1); $x.store(1);",
		"while ($x.load() != $y.load()) {} <> $x.fetch_add(1); $y.fetch_add(1);",
		"var go = false; while (!go) { with (var b = $m.lock()) { go = b.v != 0; } } <> with (var b = $m.lock()) { b.v = 1; }",
		"var go = false; while (!go) { with (var b = $m.try_lock()) { go = true; BODY } }",
		"while (!flag.load()) { async.Thread.sleep(1); } <> flag.store(true);",
		"while ($ch.try_receive().is_err()) {} <> $ch.send(1);",
		"if ($x.load() == $n) { while (true) {} }",
		"var own = async.Atomic<int>($x.load()); while (own.load() == 1) {}",
	}},
	{2, []string{ // atomics of shared structs
		"top.store(Node($n));",
		"SEE(top.load().n);",
		"SEE(top.load().a.load());",
		"top.load().a.store($n);",
		"SEE(top.exchange(Node($n)).n);",
		"var old = top.load(); SEE(top.compare_exchange(old, Node(old.n + 1)));",
		"var old = top.load(); while (!top.compare_exchange(old, Node(old.n + 1))) { old = top.load(); }",
		"var made = Node($n); made.a.store(1); top.store(made); made.a.store(2); <> SEE(top.load().a.load());",
		"top.store(node); SEE(node.a.fetch_add(1));",
		"$x.store(1); top.store(Node(1)); <> top.store(Node(2)); SEE($x.load());",
		"SEE(top.load() === top.load());",
	}},
	{5, []string{ // mutexes
		"with (var b = $m.lock()) { SEE(b.v); b.v = $n; }",
		"with (var b = $m.lock()) { b.v = (b.v * 2 + $id) % 5; }",
		"with (var b = $m.lock()) { BODY }",
		"with (var b = $m.lock()) { b.v = 1; BODY b.v = 2; }",
		"with (var b = $m.lock()) { with (var c = $k.lock()) { SEE(b.v + c.v); c.v = $n; } }",
		"with (var b = $m.lock()) { if (b.v == $v) { BODY } }",
		"with (var b = $m.lock()) { assert(b.v != $n, \"held\"); }",
		"with (var b = $m.try_lock()) { SEE(b.v); b.v = $n; } else { SEE(9); }",
		"with (var b = $m.try_lock()) { BODY } else { SEE($x.load()); }",
		"SEE($m.replace(Box($n)).v);",
		"SEE($m.is_held());",
	}},
	{4, []string{ // atomics that a lock nearly always guards, and store buffering through locks
		"with (var b = m0.lock()) { x0.store(x0.load() + 1); }",
		"with (var b = m0.lock()) { x0.store(1); x0.store(2); } <> SEE(x0.load());",
		"with (var b = m0.lock()) { SEE(x0.load()); SEE(x0.load()); } <> x0.store($n);",
		"with (var b = m0.lock()) { x0.store($n); x1.store($n); }",
		"with (var b = $m.lock()) { SEE(x1.load()); SEE(x0.load()); }",
		"var go = false; with (var b = m0.lock()) { go = x0.fetch_add(1) == 1; } if (go) { SEE(x0.exchange(0)); }",
		"$x.store(1); with (var b = $m.lock()) { SEE(b.v); } <> with (var b = $m.lock()) { b.v = 1; } SEE($x.load());",
		"$x.store(1); with (var b = $m.try_lock()) { SEE(1); } else { SEE(2); } <> with (var b = $m.lock()) { SEE($x.load()); }",
		"$x.store(1); with (var b = $m.lock()) {} <> with (var b = $m.try_lock()) {} else { SEE($x.load()); }",
		"with (var b = $m.lock()) { $x.store(1); } SEE($y.load()); <> with (var b = $k.lock()) { $y.store(1); } SEE($x.load());",
	}},
	{3, []string{ // atomics inside a locked value, which leak out
		"with (var n = vault.lock()) { n.a.store(n.a.load() + 1); }",
		"with (var n = vault.lock()) { n.a.store(1); n.a.store(2); }",
		"with (var n = vault.lock()) { SEE(n.a.load()); SEE(n.a.load()); }",
		"var leaked: Node; with (var n = vault.lock()) { leaked = n; } SEE(leaked.a.exchange($n));",
		"with (var n = vault.lock()) { top.store(n); n.a.store(1); n.a.store(2); } <> SEE(top.load().a.load());",
		"SEE(vault.replace(Node($n)).a.load());",
		"var made = Node($n); vault.replace(made); made.a.store(3);",
		"with (var s = shelf.lock()) { s.node.a.store(1); s.node.a.store(2); }",
		"var leaked: Node; with (var s = shelf.lock()) { leaked = s.node; } SEE(leaked.a.load());",
		"var made = Node($n); with (var s = shelf.lock()) { s.node = made; } SEE(made.a.load());",
		"with (var s = shelf.lock()) { s.items.append($id); SEE(s.items[0]); }",
	}},
	{4, []string{ // conditions
		"with (var b = $m.lock()) { while (b.v == 0) { $c.wait(); } SEE(b.v); } <> with (var b = $m.lock()) { b.v = $n; $c.notify_$whom(); }",
		"with (var b = $m.lock()) { if (b.v == 0) { $c.wait(); } SEE(b.v); } <> with (var b = $m.lock()) { b.v = $n; } $c.notify_$whom();",
		"with (var b = $m.lock()) { $c.wait_while((b: Box): bool => b.v == 0); b.v = 0; } <> with (var b = $m.lock()) { $c.notify_$whom(); b.v = 1; }",
		"with (var b = $m.lock()) { while (!flag.load()) { $c.wait(); } } <> flag.store(true); $c.notify_$whom();",
		"with (var b = $m.lock()) { SEE($c.wait_for($n)); SEE(b.v); } <> with (var b = $m.lock()) { b.v = 1; $c.notify_$whom(); }",
		"with (var b = $m.lock()) { SEE($c.wait_while_for($v, (b: Box): bool => b.v == 0)); } <> $m.replace(Box(1)); $c.notify_one();",
		"with (var b = $m.lock()) { BODY $c.wait(); BODY } <> $c.notify_all();",
		"with (var b = m0.lock()) { other.wait(); b.v = 2; c0.notify_one(); } <> other.notify_one();",
		"$c.notify_$whom();",
		"with (var s = shelf.lock()) { var kept = s.box; moved.wait(); kept.v = kept.v + 1; SEE(kept.v); SEE(kept === s.box); } " +
			"<> with (var s = shelf.lock()) { s.box.v = 1; if (flag.load() || $n == 1) { s.box = Box(3); } moved.notify_$whom(); }",
		"with (var b = $m.lock()) { $c.wait_for(1); b.v = b.v + 1; SEE(b.v); } <> SEE($m.replace(Box(2)).v);",
	}},
	{4, []string{ // channels and Select
		"$ch.send($id);",
		"SEE(or_zero($ch.receive())); <> SEE($ch.send($n));",
		"SEE($ch.try_send($n));",
		"SEE(or_zero($ch.try_receive()));",
		"SEE(or_zero($ch.receive_for($v))); <> $ch.send($n);",
		"for (var got in $ch) { SEE(got); } <> $ch.send($n); $ch.close();",
		"$ch.close();",
		"SEE($ch.is_closed()); SEE($ch.count);",
		"$x.store(1); $ch.try_send(1); <> SEE($ch.count); SEE($x.load());",
		"var s = async.Select<int>(); s.receive($ch, (v: int): int => v); s.receive($ch2, (v: int): int => v + 4); " +
			"SEE(or_zero(s.$select)); <> $ch2.send($n);",
		"var s = async.Select<int>(); s.send($ch, $n, (): int => 7); s.receive($ch2, (v: int): int => v); SEE(or_zero(s.$select));",
	}},
	{3, []string{ // objects made at run time and handed over
		"var made = Node($n); nodes.send(made); SEE(made.a.exchange(1)); <> SEE(nodes.receive().value().a.exchange(2));",
		"var made = Node($n); made.a.store(1); nodes.send(made); <> SEE(nodes.receive().value().a.load());",
		"var made = Box($n); boxes.send(move(made)); <> SEE(boxes.receive().value().v);",
		"var made = async.Mutex<Box>(Box(0)); with (var b = made.lock()) { locks.send(made); b.v = 1; BODY } " +
			"<> with (var b = locks.receive().value().$take()) { SEE(b.v); } else { SEE(9); }",
		"var made = async.Atomic<int>(0); jobs.send(() => { made.store(1); }); SEE(made.load()); <> var job = jobs.receive().value(); job();",
		"var made = async.Atomic<int>(0); $x.store(1); made.store(1); jobs.send(() => { $y.store(made.load()); }); " +
			"<> for (var job in jobs) { job(); break; }",
		"var own = async.Mutex<Box>(Box(0)); with (var b = own.lock()) { BODY }",
	}},
	{3, []string{ // RwLock
		"with (var n = rw.read()) { SEE(n.a.load()); }",
		"with (var n = rw.write()) { n.a.store(1); n.a.store(2); }",
		"with (var n = rw.read()) { n.a.store(n.a.load() + 1); }",
		"with (var n = rw.read()) { BODY }",
		"with (var n = rw.write()) { BODY }",
		"with (var n = rw.try_read()) { SEE(n.n); } else { SEE($x.load() + 5); }",
		"with (var n = rw.try_write()) { $x.store($n); } else { SEE(9); }",
		"with (var n = rw.read()) { $x.store(1); } <> with (var n = rw.read()) { SEE($x.load()); }",
		"SEE(rw.replace(Node($n)).n);",
	}},
	{3, []string{ // Semaphore, Barrier and Latch
		"with (permits.permit()) { BODY }",
		"permits.acquire(); SEE($x.load()); <> $x.store($n); permits.release();",
		"SEE(permits.try_acquire());",
		"SEE(barrier.wait()); <> barrier.wait();",
		"$x.store(1); barrier.wait(); <> barrier.wait(); SEE($x.load());",
		"latch.wait(); <> latch.count_down();",
		"latch.count_down(); SEE(latch.is_ready());",
	}},
	{2, []string{ // Once, Lazy and thread-locals
		"$once.call(() => { $x.store($n); }); SEE($x.load());",
		"$once.call(() => { $once2.call(() => { $x.store($n); }); });",
		"$once.call(() => { with (var b = $m.lock()) { b.v = $n; } });",
		"SEE($once.is_done()); SEE($x.load());",
		"SEE(lazy.get().n);",
		"SEE(lazy.is_built());",
		"SEE(lazy.get().a.fetch_add(1));",
		"mine.set(mine.get() + $x.load()); BODY SEE(mine.get());",
		"depth += $x.load(); BODY SEE(depth);",
	}},
	{2, []string{ // time
		"async.Thread.sleep($n); BODY",
		"async.Thread.sleep($n); $x.store(1); <> async.Thread.sleep($n); SEE($x.load());",
		"with (var b = $m.lock()) { async.Thread.sleep($n); b.v = $n; }",
		"var began = os.Instant.now(); async.Thread.sleep($n); SEE(began.elapsed().milliseconds());",
		"SEE(or_zero($ch.receive_for($n))); <> async.Thread.sleep($n); $ch.send(1);",
	}},
	{3, []string{ // threads
		"var child = async.Thread.spawn(() => { $x.store($n); }); BODY child.join();",
		"async.Thread.spawn(() => { $x.fetch_add(1); });",
		"var made = async.Atomic<int>(0); var child = async.Thread.spawn(() => { made.store($x.load() + 1); }); SEE(made.load()); child.join();",
		"var child = async.Thread.spawn(() => { $x.store(1); }); SEE(child.is_finished()); SEE($x.load());",
		"with (var b = $m.lock()) { async.Thread.spawn(() => { with (var c = $k.lock()) { c.v = 1; } }).join(); }",
		"handles.send(async.Thread.spawn(() => { $x.store(1); })); <> handles.receive().value().join(); SEE($x.load());",
		"handles.send(async.Thread.current()); <> SEE(handles.receive().value() === async.Thread.current());",
		"SEE(async.Thread.current().id());",
		"if ($x.load() == $n) { process.exit(3); }",
		"print($id);",
		"print($x.load());",
	}},
	{4, []string{ // destructors of shared objects, and Weak. Main makes token, and drops it before it joins.
		"token.a.store($n);",
		"SEE(token.a.fetch_add(1));",
		"SEE(token.n); SEE(log.load());",
		"var weak = Weak<Token>(owner.load()); with (var t = weak) { SEE(t.a.exchange($n)); } else { SEE(log.load() + 5); } <> owner.store(Token($n));",
		"var weak = Weak<Token>(tokens.receive().value()); SEE(weak.expired()); SEE(log.load()); <> var made = Token($n); tokens.send(made); made.a.store(1);",
		"var weak = Weak<Token>(tokens.receive().value()); with (var t = weak) { SEE(t.a.load()); } else { SEE(9); } <> tokens.send(token);",
		"owner.store(Token($n));",
		"SEE(owner.load().a.fetch_add(1));",
		"SEE(owner.exchange(token).n);",
		"var old = owner.load(); SEE(owner.compare_exchange(old, Token($n)));",
		"tokens.send(Token($n)); <> tokens.receive().value().a.store(1);",
		"SEE(keeper.replace(Token($n)).n);",
		"var kept: Token; with (var t = keeper.lock()) { kept = t; } kept.a.store($n);",
		"carried = token;",
		"stash.set(token);",
		"with (var b = $m.lock()) { var made = Token($n); made.a.store(1); }",
	}},
}
