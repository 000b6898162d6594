package gen

import (
	"fmt"
	"slices"
	"strings"

	"pepcheck/sched"
)

// NewMessages returns a program whose threads or tasks pass values through channels with several
// senders and receivers, through a socket, a datagram or a file, or through data that local tasks share. It reads no clock.
func NewMessages(seed uint64) Program {
	g := newGenerator(seed, size{name: "messages", stream: 11})
	g.config.Endless, g.config.Clock = false, sched.AnyClock
	tasks := !g.oneIn(3)
	var actors []actor
	setup := ""
	switch g.IntN(7) {
	case 0:
		actors, setup = g.talkers(tasks), socketPair
	case 1:
		actors = g.collectors()
	case 2:
		actors = g.relays()
	case 3, 4:
		actors = g.partners()
	default:
		actors = g.exchangers()
	}
	return g.finish(seed, g.messageProgram(setup, actors, tasks))
}

// An actor is the statements of one thread or task.
type actor struct {
	body  string
	local bool // it must run beside the first task
}

const socketPair = `var listener = io.TcpListener.bind(io.SocketAddress.parse("127.0.0.1:0").value()).value(); ` +
	`var near = io.TcpStream.connect(listener.local_address().value()).value(); var far = listener.accept().value().0.into_transfer(); `

var (
	sendings = []string{
		"SEE(a.send($n));", "SEE(a.send($n));", "SEE(a.send($n)); SEE(a.send(4));", "SEE(a.try_send($n));", "SEE(b.send($n));",
		"var s = async.Select<int>(); s.send(a, $n, () => 1); s.receive(b, (v: int) => v + 4); SEE(s.$select.ok_or(0));",
	}
	receivings = []string{
		"SEE(a.receive().ok_or(0));", "SEE(a.receive().ok_or(0));", "SEE(a.try_receive().ok_or(0));", "SEE(a.receive_for($n).ok_or(0));",
		"var got = a.receive_for($v); SEE(got.is_ok() ? 0 : got.error().message.size % 7);",
		"for (var v in a) { SEE(v); }", "b.send(a.receive().ok_or(0)); SEE(b.receive().ok_or(0));",
		"var s = async.Select<int>(); s.receive(a, (v: int) => v); s.receive(b, (v: int) => v + 4); SEE(s.$select.ok_or(0));",
	}
	asides = []string{
		"a.close();", "SEE(a.count);", "SEE(a.is_closed());", "x.store($n);", "SEE(x.load());", "y.store(1); SEE(x.load());", "SEE(y.load());",
		"with (var box = m.lock()) { box.v = 2 * box.v + $n; SEE(box.v); }", "with (var box = m.lock()) { SEE(box.v); }",
		"with (var box = m.lock()) { SEE(a.try_send(box.v)); box.v++; }",
	}
	foldings = []string{
		"var sum: long = 0; for (var v in a) { sum += v; } SEE(sum);",
		"var sum: long = 0; for (var v in a) { if (v > 1) { sum += v * v; } assert(v != 4, \"four\"); } SEE(sum);",
		"var sum = 2147483645; for (var v in a) { sum += 2 * v - 3; } SEE(sum % 5);",
		"var sum: long = 0; for (var v in a) { sum = 2 * sum + v; } SEE(sum);",
		"var sum: long = 0; for (var v in a) { if (sum > 1) { break; } sum += v; } SEE(sum);",
	}
	writings = []string{
		`SEE(end.print_line("$n").is_ok());`, `SEE(end.print_line("$n").is_ok());`, `SEE(end.write_all("$n").is_ok());`, `SEE(end.write_all("1\n$n\n3").is_ok());`,
		"SEE(end.shutdown_write().is_ok());", "SEE(end.close().is_ok());",
	}
	readings = []string{
		`for (var line in end.lines()) { SEE(line.ok_or("7777").size); }`, `for (var line in end.lines()) { SEE(line.ok_or("7777").size); break; }`,
		`for (var line in end.lines()) { SEE(line.ok_or("7777").size); SEE(end.print_line("$n").is_ok()); }`,
		`end.set_read_timeout($n); for (var line in end.lines()) { SEE(line.ok_or("7777").size); }`, "SEE(end.read(Array<u8>(), 2).ok_or(7));",
	}
	// Each has a counterpart for another actor.
	pairings = [][2]string{
		{"permits.release();", "permits.acquire();"},
		{"permits.release(); x.store($n);", "SEE(permits.try_acquire());"},
		{"x.store($n); latch.count_down();", "latch.wait(); SEE(y.load());"},
		{"SEE(barrier.wait());", "SEE(barrier.wait());"},
		{"SEE(table.replace(Noisy($n)).n);", "with (var seen = table.read()) { SEE(seen.n); SEE(x.load()); }"},
		{"with (var box = m.lock()) { box.v = 1; changed.notify_$whom(); }", "with (var box = m.lock()) { changed.wait_while((now: Box) => now.v == 0); }"},
		{"changed.notify_$whom();", "with (var box = m.lock()) { SEE(changed.wait_for($n)); SEE(box.v); }"},
		{"with (var box = m.lock()) { async.yield_now(); x.store($n); }", "with (var box = m.try_lock()) { SEE(m.is_held()); SEE(x.load()); }"},
		{"once.call(() => { x.store($n); });", "SEE(once.is_done()); SEE(x.load());"},
		{"x.store(1); SEE(a.try_receive().ok_or(0)); SEE(y.load());", "y.store(1); SEE(a.try_send(1)); SEE(x.load());"},
		{"noisy.send(Noisy($n));", "SEE(noisy.try_receive().is_ok()); SEE(y.load());"},
		{"SEE(async.run_blocking<int>(() => x.exchange($n)));", "SEE(x.load());"},
		{"async.Thread.spawn(() => { a.send($n); });", "SEE(a.receive().ok_or(0));"},
		{"if (x.load() == 1) { print(r); process.exit(0); }", "x.store(1);"},
		{`io.File.create("log").value().write_all("$n");`, `SEE(io.File.read_to_string("log").ok_or("77").size);`},
		{
			`SEE(io.UdpSocket.bind(port(1)).ok_or(io.UdpSocket()).send_to("$n".bytes(), port(2)).is_ok());`,
			"if (io.UdpSocket.bind(port(2)) is Ok(box)) { box.set_read_timeout(1); SEE(box.receive(Array<u8>(), 4).ok_or(7)); }",
		},
	}
	// Only a task can do these.
	errands = []string{
		"name.set(Noisy($n)); async.yield_now(); SEE(name.get().n);",
		"with (var outer = async.timeout(1)) { with (var inner = async.timeout($n)) { SEE(b.receive().ok_or(0)); SEE(inner.is_expired()); } SEE(outer.is_expired()); }",
		"var child = async.Task<bool>.spawn_local(() => b.send($n)); SEE(child.join().is_ok());",
		"var child = async.spawn<int>(() => b.receive().ok_or(0)); child.cancel(); SEE(child.join().ok_or(7));",
	}
	matings = []string{"common.v = 2 * common.v + $n;", "SEE(common.v);", "var old = common.v; async.sleep($v); common.v = old + 1;"}
)

func (g *generator) exchangers() (actors []actor) {
	for i := range 3 + g.IntN(2) {
		body := g.pick([][]string{sendings, receivings}[i%2]...)
		if g.oneIn(3) {
			body = g.mix(scoped(body), g.pick(slices.Concat(asides, asides, sendings)...))
		}
		actors = append(actors, actor{body: body})
	}
	return actors
}

// relays pass on what they receive, through channels that become bags.
func (g *generator) relays() []actor {
	relay := func() actor {
		return actor{body: "var got = a.receive().ok_or(0); " + g.pick("b.send(got);", "x.store(got); b.send(got);", "SEE(x.exchange(got)); b.send(1);", "b.send(x.load());")}
	}
	last := "a.send(3); " + g.pick("", "a.close();", "a.close();", g.pick(asides...)) + " SEE(b.receive().ok_or(0)); " + g.pick("", "SEE(x.load());")
	return []actor{relay(), relay(), {body: g.pick(sendings[:4]...)}, {body: last}}
}

func (g *generator) partners() []actor {
	actors := make([]actor, 2+g.IntN(2))
	for range 2 {
		first := g.IntN(len(actors))
		for i, half := range pairings[g.IntN(len(pairings))] {
			a := &actors[(first+i)%len(actors)]
			a.body = g.mix(a.body, scoped(half))
		}
	}
	return actors
}

// collectors has the last sender to finish close the channel.
func (g *generator) collectors() []actor {
	const done = " var last = false; with (var box = m.lock()) { last = ++box.v == 2; } if (last) { a.close(); }"
	actors := []actor{{body: g.pick(sendings...) + done}, {body: g.pick(sendings...) + done}, {body: g.pick(foldings...)}}
	if g.oneIn(3) {
		actors = append(actors, actor{body: g.pick(slices.Concat(foldings, receivings, asides[:3])...)})
	}
	return actors
}

func (g *generator) talkers(tasks bool) []actor {
	calls := func() string {
		return g.mix(g.pick(writings...), g.pick(g.pick(readings...), g.pick(writings...)))
	}
	actors := []actor{{body: "var end = io.TcpStream.adopt(far).value(); " + g.mix(g.pick(readings...), g.pick(g.pick(writings...), ""))}}
	actors = append(actors, actor{body: "var end = near; " + calls(), local: true})
	if tasks && g.oneIn(2) {
		actors = append(actors, actor{body: "var end = near; " + g.pick(slices.Concat(writings, readings)...), local: true})
	}
	return actors
}

// extras are declared, in this order, if the program mentions them by then.
var extras = [][2]string{
	{"permits.", "const permits = async.Semaphore(0);"},
	{"latch.", "const latch = async.Latch(1);"},
	{"barrier.", "const barrier = async.Barrier(2);"},
	{"once.", "const once = async.Once();"},
	{"changed.", "const changed = m.condition();"},
	{"table.", "const table = async.RwLock<Noisy>(Noisy(3));"},
	{"noisy.", "const noisy = async.Channel<Noisy>();"},
	{"name.", "const name = async.TaskLocal<Noisy>();"},
	{"Noisy", "[Shared] struct Noisy { const n: int; construct(n: int) { this.n = n; } destruct { y.store(n); } }"},
	{"port(", `port(number: int): io.SocketAddress { return io.SocketAddress.parse("127.0.0.1:" + to_string(number)).value(); }`},
}

// messageProgram has main, or the first task, play the last actor itself.
func (g *generator) messageProgram(setup string, actors []actor, tasks bool) string {
	var starts, joins []string
	own := ""
	for i, a := range actors {
		local := tasks && (a.local || g.oneIn(2))
		if tasks && g.oneIn(4) {
			a.body = g.mix(a.body, scoped(g.pick(g.pick(turns...), g.pick(errands...))))
		}
		if local && g.oneIn(2) {
			a.body = scoped(g.pick(matings...)) + " " + a.body + " " + scoped(g.pick(matings...))
		}
		if tasks {
			a.body = g.limited(a.body)
		}
		body := "var r: long = 0; " + g.expand(a.body, 0)
		switch {
		case i == len(actors)-1:
			own = strings.TrimPrefix(body, "var r: long = 0; ")
		case !tasks:
			starts = append(starts, fmt.Sprintf("var t%d = async.Thread.spawn(() => { %s results%d.send(r); });", i, body, i))
			joins = append(joins, fmt.Sprintf("t%d.join(); print(results%d.receive().value());", i, i))
		default:
			how := map[bool]string{true: "Task<long>.spawn_local", false: "spawn<long>"}[local]
			if g.oneIn(5) { // it is left to the shutdown
				starts = append(starts, fmt.Sprintf("async.%s(() => { %s results%d.send(r); return r; });", how, body, i))
				continue
			}
			starts = append(starts, fmt.Sprintf("var t%d = async.%s(() => { %s return r; });", i, how, body))
			joins = append(joins, fmt.Sprintf(g.pick("%[2]s", "%[2]s", "t%[1]d.cancel(); %[2]s", "print(t%[1]d.is_finished()); %[2]s"), i,
				g.limited(fmt.Sprintf("print(t%d.join().ok_or(-1));", i))))
		}
	}
	main := fmt.Sprintf("var r: long = 0; var common = Box(); %s%s %s %s print(r);", setup, strings.Join(starts, " "), own, strings.Join(joins, " "))
	if tasks {
		main = "async.run_with(async.RuntimeOptions().workers(" + g.pick("1", "1", "2") + "), () => { " + main + " });"
	}
	declarations := "import async; import io; struct Box { var v: int; } const m = async.Mutex<Box>(Box()); const x = async.Atomic<int>(0); const y = async.Atomic<int>(0); " +
		"const a = async.Channel<int>(" + g.pick("0", "0", "1", "2") + "); const b = async.Channel<int>(); "
	for i := range len(actors) - 1 {
		declarations += fmt.Sprintf("const results%d = async.Channel<long>(); ", i)
		main += fmt.Sprintf(" print(results%d.try_receive().ok_or(-1));", i)
	}
	for _, extra := range extras {
		if strings.Contains(main+declarations, extra[0]) {
			declarations += extra[1] + " "
		}
	}
	if strings.Contains(main, "process.") {
		declarations = "import process; " + declarations
	}
	return declarations + "main() { " + sighting.ReplaceAllString(main, "r = 8 * r + (($1) as long) + 1;") + " }"
}
