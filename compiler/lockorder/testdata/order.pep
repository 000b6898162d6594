import async;
import [Mutex, RwLock, Thread] from async;

struct S {}
[Shared] struct Table {}

# Through a call, a closure, a trait and a field.
const log = Mutex<S>(S());

[Shared]
struct Cache {
    const entries: Mutex<S>;
    construct() { entries = Mutex<S>(S()); }
    each(visit: () => void) { with (entries.lock()) { visit(); } }
    flush() { with (entries.lock()) {} } # warning: locks are taken in a cycle, which can deadlock: 'log' -> 'entries' -> 'log' # note: then 'log' is locked here, in main -> indirect -> Cache.each -> closure on line 31 -> write_log # note: in closure on line 30 -> rotate -> Cache.flush
}

trait Flushable { flush(); }
extend Cache with Flushable;

write_log() {
    with (log.lock()) {}
}

rotate(target: Flushable) { with (log.lock()) { target.flush(); } }

indirect() {
    var cache = Cache();
    var other = Cache();
    Thread.spawn(() => rotate(cache));
    cache.each(() => write_log());
    other.each(() => {});
}

# Locks in local variables, captured by closures.
captured() {
    var left = Mutex<S>(S());
    var right = Mutex<S>(S());
    Thread.spawn(() => { with (left.lock()) { with (right.lock()) {} } });
    with (right.lock()) { left.replace(S()); } # warning: 'right' -> 'left' -> 'right'
}

# Distinct objects of one type do not make a cycle.
distinct() {
    var inner = Cache();
    var outer = Cache();
    outer.each(() => write_log());
    rotate(inner);
}

const gate = Mutex<S>(S());
const a = Mutex<S>(S());
const b = Mutex<S>(S());

b_then_a() { with (b.lock()) { with (a.lock()) {} } }

gated() {
    with (gate.lock()) { with (a.lock()) { with (b.lock()) {} } }
    with (gate.lock()) { b_then_a(); }
}

const c = Mutex<S>(S());
const d = Mutex<S>(S());

tried() {
    with (c.lock()) { with (d.lock()) {} }
    with (d.lock()) { with (c.try_lock()) {} }
    with (d.try_lock()) {} else { with (c.lock()) {} }
    with (d.lock()) { Thread.spawn(() => { with (c.lock()) {} }); }
}

# Readers do not keep each other out, so a read lock is no gate.
const table = RwLock<Table>(Table());
const constant = RwLock<Table>(Table());
const e = Mutex<S>(S());
const f = Mutex<S>(S());

readers() {
    with (table.read()) { with (e.lock()) { with (f.lock()) {} } } # warning: 'e' -> 'f' -> 'e'
    with (table.read()) { with (f.lock()) { with (e.lock()) {} } }
    with (table.read()) { with (table.read()) {} } # warning: 'table' is locked again while it is held, which deadlocks if a writer
    with (table.write()) {}
    with (constant.read()) { with (constant.read()) {} }
}

const setup = async.Once();
const g = Mutex<S>(S());

lock_g() { with (g.lock()) {} }

once() {
    with (g.lock()) { setup.call(() => {}); } # warning: 'g' -> 'setup' -> 'g'
    setup.call(lock_g);
}

const h = Mutex<S>(S());
const i = Mutex<S>(S());

silenced() {
    with (h.lock()) { with (i.lock()) {} }
    with (i.lock()) { with (h.lock()) {} } # pepcheck: ignore lock-order
    with (h.lock()) { h.replace(S()); } # pepcheck: ignore lock-same-type # warning: which panics
}

main() {
    indirect();
    captured();
    distinct();
    gated();
    tried();
    readers();
    once();
    silenced();
}
