# A closure shares what it captures, so it cannot carry a value across a lock.
import async;

struct Desk {
    var names = Array<String>();
    var on_change: () => void;
    var hooks = Array<() => void>();
    each(visit: (String) => void) { for (var name in names) { visit(name); } }
    each_twice(visit: (String) => void) { each(visit); each(visit); }
    watch(hook: () => void) { hooks.append(hook); }
}

struct Log {
    var lines = Array<String>();
    take(line: String): bool { lines.append(line); return true; }
    has(line: String): bool { return lines.contains(line); }
}

const desk = async.Mutex<Desk>(Desk());
const chores = async.Channel<() => void>();

stored(log: Log) { with (var d = desk.lock()) {
    d.on_change = () => log.lines.clear(); # error: cannot move into the value locked by 'desk' # note: shares what it captures
} }

collected(log: Log) { with (var d = desk.lock()) {
    d.hooks.append(() => log.lines.clear()); # error: cannot move into the value locked by 'desk'
    d.watch(() => log.lines.clear()); # error: cannot move into the value locked by 'desk'
} }

leaked(log: Log) { with (var d = desk.lock()) {
    d.each((name) => log.lines.append(name)); # error: cannot move into the value locked by 'desk'
    d.names.retain(log.take); # error: cannot move into the value locked by 'desk'
} }

smuggled(outside: String) { with (var d = desk.lock()) {
    d.names = d.names.iterate().map((name) => outside).to_array(); # error: cannot move into the value locked by 'desk'
} }

transfer(from: String[], log: Log) {
    var step = () => log.lines.append(from[0]);
    step();
}

through_a_helper(log: Log) { with (var d = desk.lock()) {
    transfer(d.names, log); # error: cannot move into the value locked by 'desk'
} }

sent(log: Log, quiet: bool) {
    chores.send(quiet ? () => {} : () => log.lines.clear()); # error: is not a new value
    var chore = () => log.lines.clear();
    chores.send(move(chore)); # error: 'chore'
}

occurrences(names: String[], wanted: String): ulong { return names.iterate().filter((name) => name == wanted).count(); }

harmless(log: Log, wanted: String, n: int) { with (var d = desk.lock()) {
    d.on_change = () => print(n);
    d.names.retain(log.has);
    d.each_twice((name) => log.lines.append(name.copy()));
    d.names.sort((a, b) => a == wanted ? -1 : a.compare(b));
    print(occurrences(d.names, wanted));
    var own = Log();
    d.watch(() => own.lines.clear());
} }

# An iterator adapter has its closure on loan, and a Select keeps it.
struct Pending {
    var names = Array<String>();
    var rest: Iterator<String>;
    var queued = Array<Iterator<String>>();
    var select: async.Select<int>;
    resume(from: Iterator<String>) { rest = from; }
    limit(keep: (String) => bool) { rest = names.iterate().filter(keep); }
    matches(keep: (String) => bool): ulong { return names.iterate().filter(keep).count(); }
}

const pending = async.Mutex<Pending>(Pending());
const numbers = async.Channel<int>();
const streams = async.Channel<Iterator<int>>();

only(names: String[], wanted: String): Iterator<String> { return names.iterate().filter((name) => name == wanted); }
same(items: Iterator<String>): Iterator<String> { return items; }
length(items: Iterator<String>): ulong { return items.count(); }

adapter_stored(log: Log) { with (var p = pending.lock()) {
    p.rest = p.names.iterate().filter((name) => log.has(name)); # error: cannot move into the value locked by 'pending'
    var chosen = p.names.iterate().filter((name) => log.has(name)).take(2);
    p.queued.append(chosen); # error: 'chosen' cannot move into the value locked by 'pending'
    p.resume(chosen); # error: 'chosen' cannot move into the value locked by 'pending'
    p.rest = same(chosen); # error: cannot move into the value locked by 'pending'
    p.rest = ["x"].iterate().chain(chosen); # error: cannot move into the value locked by 'pending'
    p.limit((name) => log.has(name)); # error: cannot move into the value locked by 'pending'
} }

adapter_returned(wanted: String) { with (var p = pending.lock()) {
    p.rest = only(["x"], wanted); # error: cannot move into the value locked by 'pending'
} }

adapter_sent(log: Log) {
    streams.send((0..3).filter((n) => n < log.lines.count)); # error: is not a new value
}

select_stored(log: Log) { with (var p = pending.lock()) {
    p.select.receive(numbers, (n: int): int => n + log.lines.count); # error: cannot move into the value locked by 'pending'
} }

adapter_used(log: Log, n: int) { with (var p = pending.lock()) {
    var chosen = p.names.iterate().filter((name) => log.has(name));
    for (var name in chosen.take(1)) { p.names.append(name); }
    p.names = chosen.chain(chosen).to_array();
    p.names.append(chosen.fold("", (all, name) => all + name));
    print(length(chosen) + p.matches((name) => log.has(name)));
    p.rest = p.names.iterate().filter((name) => name.length > n);
} }
