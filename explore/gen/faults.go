package gen

import (
	"fmt"
	"strings"

	"pepcheck/sched"
)

// NewFaults returns a program that uses a connection, files or tasks, with settings
// that inject one or two faults.
func NewFaults(seed uint64) Program {
	g := newGenerator(seed, size{name: "faults", stream: 5})
	g.narrow = true
	var source string
	switch seed % 4 {
	case 0:
		g.templates = append(append(g.templates, taskFamilies[g.IntN(len(taskFamilies))]...), turns...)
		g.config.Faults, source = sched.CancelFaults, g.taskProgram()
	case 1:
		g.config.Faults, source = sched.DiskFaults, g.pair("", g.calls(fileCalls), g.calls(fileCalls), false)
	default:
		tasks := g.oneIn(2)
		g.config.Faults = []sched.Faults{sched.NetFaults, sched.PartitionFaults, sched.NetFaults | sched.PartitionFaults}[g.IntN(3)]
		if tasks && g.oneIn(3) {
			g.config.Faults |= sched.CancelFaults
		}
		const listen = `var listener = io.SharedTcpListener.bind(io.SocketAddress.parse("127.0.0.1:0").value()).value();`
		server := "if (listener.accept() is Ok(accepted)) { var s = accepted.0; " + g.calls(socketCalls) + " }"
		client := "if (io.TcpStream.connect(listener.local_address().value()) is Ok(s)) { " + g.calls(socketCalls) + " }"
		source = g.pair(listen, server, client, tasks)
	}
	g.config.MaxFaults = 1 + g.IntN(4)/3
	p := g.finish(seed, source)
	p.Source = fmt.Sprintf("# faults: %s\n# max-faults: %d\n%s", g.config.Faults, g.config.MaxFaults, p.Source)
	return p
}

var (
	socketCalls = []string{
		`SEE(s.write_all("ab").is_ok());`,
		`SEE(s.write("ab".bytes()).ok_or(3));`,
		`x0.store(1); SEE(s.write_all("a").is_ok());`,
		`SEE(s.read_exact(Array<u8>(), 1).is_ok());`,
		`SEE(s.read(Array<u8>(), 2).ok_or(3)); SEE(x0.load());`,
		`s.set_read_timeout(5); SEE(s.read(Array<u8>(), 1).ok_or(3));`,
		`s.set_read_timeout(5); while (s.read(Array<u8>(), 1) is Err(e)) { if (!e.is_timed_out()) { break; } }`,
		`s.shutdown_write();`,
		`with (var b = m0.lock()) { b.v = b.v * 2 + (s.write_all("a").is_ok() as long); SEE(b.v); }`,
	}
	fileCalls = []string{
		`SEE(io.File.write_text(io.Path("generated-a"), "ab").is_ok());`,
		`SEE(io.File.read_to_string(io.Path("generated-a")).ok_or("abc").size);`,
		`SEE(io.File.rename(io.Path("generated-a"), io.Path("generated-b")).is_ok());`,
		`if (io.File.create(io.Path("generated-b")) is Ok(f)) { SEE(f.sync().is_ok()); }`,
		`x0.store(1); SEE(io.File.create(io.Path("generated-b")).is_ok()); SEE(x1.load());`,
		`x1.store(1); SEE(io.File.create(io.Path("generated-a")).is_ok()); SEE(x0.load());`,
		`with (var b = m0.lock()) { b.v = b.v * 2 + (io.File.create(io.Path("generated-a")).is_ok() as long); SEE(b.v); }`,
	}
)

// calls returns one or two of some statements.
func (g *generator) calls(among []string) string {
	text := g.pick(among...)
	if g.oneIn(2) {
		text += " " + g.pick(among...)
	}
	return text
}

// pair returns a program in which two threads, or two tasks of one worker, run beside each other.
func (g *generator) pair(setup, other, own string, tasks bool) string {
	start := "async.Thread.spawn"
	if tasks {
		start = "async.Task<void>.spawn_local"
	}
	body := fmt.Sprintf("%s var t = %s(() => { var r: long = 0; %s out0.store(r); }); var r: long = 0; %s t.join(); SEE(out0.load()); print(r);",
		setup, start, other, own)
	if tasks {
		body = "async.run(() => { " + body + " });"
	}
	return strings.Replace(g.declare("", body+" return 0;", false), "import async;", "import async; import io;", 1)
}
