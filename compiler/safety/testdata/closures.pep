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
