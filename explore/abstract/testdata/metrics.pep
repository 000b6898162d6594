# Atomics, sums, and the locks and maps that hold only sums.
import async;
import process;

struct Stats { var hits: int; var bytes: long; var mean: double; var last: int; }
struct Gauge { var level: uint; }
struct Registry { var counts: HashMap<String, int> = HashMap<String, int>(); }
struct Ledger { var hits: int; var open: bool = true; }

both(body: shared (int) => void) {
    var threads = Array<async.Thread>();
    for (var id in 1..3) { threads.append(async.Thread.spawn(() => { body(id); })); }
    for (var thread in threads) { thread.join(); }
}

# Whether the caller is the first to ask, which is a matter of the schedule.
first(ticket: async.Atomic<bool>): bool { return !ticket.exchange(true); }

# proves: hits
atomic_counter() {
    var hits = async.Atomic<int>(0);
    both((id: int) => { hits.fetch_add(id); hits.fetch_sub(1); hits.store(7); });
    print(hits.load());
}

# proves: hits
atomics_added_up() {
    var hits = async.Atomic<int>(0);
    both((id: int) => { hits.fetch_add(1); });
    print(hits.load() + hits.load());
}

# proves: all in a locked Stats
locked_struct() {
    var stats = async.Mutex<Stats>(Stats());
    both((id: int) => { with (var s = stats.lock()) { s.hits++; s.bytes += 4096; s.mean += 0.5; s.last = id; } });
    with (var s = stats.lock()) { print($"{s.hits} {s.bytes / 1024} {s.mean} {s.last}"); }
}

# proves: Ledger.hits
sum_beside_state() {
    var ledger = async.Mutex<Ledger>(Ledger());
    both((id: int) => { with (var l = ledger.lock()) { if (l.open) { l.hits += 1; } l.open = false; } });
}

# proves: all in a locked Registry
locked_map() {
    var registry = async.Mutex<Registry>(Registry());
    both((id: int) => {
        with (var r = registry.lock()) {
            if (!r.counts.contains("jobs")) { r.counts["jobs"] = 0; }
            r.counts["jobs"] += 1;
            r.counts.insert($"w{id}", r.counts.try_get($"w{id}").value_or(0) + 1);
        }
    });
    with (var r = registry.lock()) { for (var (name, count) in r.counts) { print($"{name:>6}: {count}"); } }
}

# proves: 64-bit metric
wide_sum_in_a_spin() {
    var stats = async.Mutex<Stats>(Stats());
    var done = async.Atomic<bool>(false);
    var worker = async.Thread.spawn(() => { done.store(true); });
    while (!done.load()) { with (var s = stats.lock()) { s.bytes += 1; } }
    worker.join();
}

# proves: Stats.hits
large_amounts_that_fit() {
    var stats = async.Mutex<Stats>(Stats());
    var ticket = async.Atomic<bool>(false);
    both((id: int) => { for (var i in 0..3) { first(ticket); with (var s = stats.lock()) { s.hits += 100000000; } } });
}

# proves: any number of passes
sum_in_a_free_loop() {
    var stats = async.Mutex<Stats>(Stats());
    both((id: int) => { for (var i in 0..100000) { meet(); with (var s = stats.lock()) { s.hits++; } } });
}

# fails
free_loop_overflows() {
    var stats = async.Mutex<Stats>(Stats());
    var other = async.Thread.spawn(() => { meet(); });
    for (var i in 0..1000) { meet(); with (var s = stats.lock()) { s.hits += 3000000; } }
    other.join();
}

# fails
atomic_is_checked() {
    var hits = async.Atomic<int>(0);
    var ticket = async.Atomic<bool>(false);
    both((id: int) => { if (first(ticket) == (id == 2)) { hits.fetch_add(1); } });
    assert(hits.load() == 0, "none");
}

# fails
atomics_added_up_overflow() {
    var hits = async.Atomic<int>(0);
    both((id: int) => { hits.fetch_add(600000000); });
    print(hits.load() + hits.load());
}

# fails
stored_atomic_overflows() {
    var hits = async.Atomic<int>(0);
    both((id: int) => { hits.store(2000000000); });
    print(hits.load() + hits.load());
}

# fails
starts_near_the_top() {
    var start = Stats();
    start.hits = 2147483646;
    var stats = async.Mutex<Stats>(move(start));
    both((id: int) => { with (var s = stats.lock()) { s.hits++; } });
}

# fails
large_amounts() {
    var stats = async.Mutex<Stats>(Stats());
    both((id: int) => { for (var i in 0..3) { meet(); with (var s = stats.lock()) { s.hits += 400000000; } } });
}

const meeting = async.Channel<int>();
meet() { meeting.try_receive(); }

# fails
many_in_one_step() {
    var stats = async.Mutex<Stats>(Stats());
    both((id: int) => { with (var s = stats.lock()) { for (var i in 0..3000) { s.hits += 400000; } } });
}

# fails
large_wide_amounts() {
    var stats = async.Mutex<Stats>(Stats());
    both((id: int) => { for (var i in 0..3) { with (var s = stats.lock()) { s.bytes += 2000000000000000000; } } });
}

# fails
doubles() {
    var stats = async.Mutex<Stats>(Stats());
    both((id: int) => { for (var i in 0..16) { with (var s = stats.lock()) { s.hits += 1; s.hits += s.hits; } } });
}

# fails
gauge_goes_below_zero() {
    var gauge = async.Mutex<Gauge>(Gauge());
    both((id: int) => { with (var g = gauge.lock()) { if (id == 1) { g.level += 1; } else { g.level -= 1; } } });
}

# fails
narrow_sum_in_a_spin() {
    var stats = async.Mutex<Stats>(Stats());
    var done = async.Atomic<bool>(false);
    var worker = async.Thread.spawn(() => { done.store(true); });
    while (!done.load()) { with (var s = stats.lock()) { s.hits += 10000000; } }
    worker.join();
}

# unproved: it overflows after 2^31 passes
slow_sum_in_a_spin() {
    var stats = async.Mutex<Stats>(Stats());
    var done = async.Atomic<bool>(false);
    var worker = async.Thread.spawn(() => { done.store(true); });
    while (!done.load()) { with (var s = stats.lock()) { s.hits++; } }
    worker.join();
}

# fails
sum_in_a_local_spin() {
    async.Thread.spawn(() => {
        var spins = 0;
        while (true) { spins += 1000; }
    });
    process.exit(0);
}

# fails
sum_of_spurious_wakeups() {
    var ledger = async.Mutex<Ledger>(Ledger());
    var closed = ledger.condition();
    var closer = async.Thread.spawn(() => { with (var l = ledger.lock()) { l.open = false; closed.notify_all(); } });
    with (var l = ledger.lock()) { while (l.open) { l.hits += 10000000; closed.wait(); } }
    closer.join();
}

# proves: failures
sum_of_failed_exchanges() {
    var top = async.Atomic<int>(0);
    both((id: int) => {
        var failures = 0;
        while (true) {
            var seen = top.load();
            if (top.compare_exchange(seen, seen + 1)) { break; }
            failures += 30000000;
        }
        print(failures);
    });
}

# fails
generic_sum() {
    both((id: int) => { print(summed<long>(1)); print(summed<int>(400000000)); });
}

summed<T>(amount: T): T {
    var total: T = 0;
    for (var i in 0..6) { total += amount; }
    return total;
}

# fails
mean_of_nothing() {
    var stats = async.Mutex<Stats>(Stats());
    var worker = async.Thread.spawn(() => { with (var s = stats.lock()) { s.hits++; } });
    with (var s = stats.lock()) { print(100 / s.hits); }
    worker.join();
}

# fails
other_field_steers() {
    var stats = async.Mutex<Stats>(Stats());
    both((id: int) => { with (var s = stats.lock()) { s.hits++; assert(s.last == 0, "second"); s.last = 1; } });
}

# fails
waits_under_the_lock() {
    var stats = async.Mutex<Stats>(Stats());
    var turn = async.Channel<int>();
    var worker = async.Thread.spawn(() => { with (var s = stats.lock()) { s.hits++; turn.receive(); } });
    with (var s = stats.lock()) { s.hits++; }
    turn.send(0);
    worker.join();
}

# fails
locks_twice() {
    var stats = async.Mutex<Stats>(Stats());
    with (var s = stats.lock()) { s.hits++; with (var again = stats.lock()) { again.hits++; } }
}

# fails
lock_is_tried() {
    var stats = async.Mutex<Stats>(Stats());
    var worker = async.Thread.spawn(() => { with (var s = stats.lock()) { s.hits++; } });
    with (var s = stats.try_lock()) { return; } else { assert(false, "held"); }
    worker.join();
}

# fails
lock_is_replaced() {
    var stats = async.Mutex<Stats>(Stats());
    with (var s = stats.lock()) { s.hits++; }
    stats.replace(__null);
    with (var s = stats.lock()) { s.hits++; } else { assert(false, "gone"); }
}

# fails
map_has_a_key() {
    var registry = async.Mutex<Registry>(Registry());
    both((id: int) => {
        var known = false;
        with (var r = registry.lock()) {
            if (r.counts.contains("jobs")) { known = true; } else { known = false; }
            r.counts["jobs"] += 1;
        }
        assert(!known, "second");
    });
}

# fails
map_is_walked() {
    var registry = async.Mutex<Registry>(Registry());
    both((id: int) => { with (var r = registry.lock()) { r.counts[$"w{id}"] += 1; } });
    var keys = 0;
    with (var r = registry.lock()) { for (var entry in r.counts) { keys++; } }
    assert(keys == 1, "two");
}

# fails
map_grows_in_a_walk() {
    var registry = async.Mutex<Registry>(Registry());
    both((id: int) => { with (var r = registry.lock()) { r.counts["jobs"] += 1; } });
    with (var r = registry.lock()) { for (var entry in r.counts) { r.counts["more"] = 0; } }
}

# fails
walk_changes_a_parameter() {
    var registry = async.Mutex<Registry>(Registry());
    both((id: int) => { with (var r = registry.lock()) { r.counts[$"w{id}"] += 1; } });
    scale(registry, 1000000000);
}

scale(registry: async.Mutex<Registry>, factor: int) {
    with (var r = registry.lock()) { for (var entry in r.counts) { factor = factor * 2; } }
}

# fails
map_value_overflows() {
    var registry = async.Mutex<Registry>(Registry());
    with (var r = registry.lock()) { r.counts["jobs"] = 2147483646; }
    both((id: int) => { with (var r = registry.lock()) { r.counts["jobs"] += 1; } });
}

# Without the update, both loads could be stale, and the loop could end.
# fails
counter_is_a_fence() {
    var fence = async.Atomic<int>(0);
    while (true) {
        var x = async.Atomic<bool>(false);
        var y = async.Atomic<bool>(false);
        var seen = async.Atomic<bool>(false);
        var other = async.Thread.spawn(() => { x.store(true); fence.fetch_add(0); seen.store(y.load()); });
        y.store(true);
        fence.fetch_add(0);
        var mine = x.load();
        other.join();
        if (!mine && !seen.load()) { return; }
    }
}

# proves: the count logged at
logged_and_checked() {
    var hits = async.Atomic<int>(0);
    both((id: int) => { hits.fetch_add(1); print($"{hits.load()} so far"); });
    assert(hits.load() == 2, "both");
}

unless_one(hits: async.Atomic<int>): int {
    var count = hits.load();
    assert(count != 1, "not one");
    return count;
}

# fails
logged_call_branches() {
    var hits = async.Atomic<int>(0);
    var other = async.Thread.spawn(() => { hits.fetch_add(1); hits.fetch_add(1); });
    print($"{unless_one(hits)} so far");
    other.join();
    assert(hits.load() == 2, "both");
}

# fails
logged_text_is_compared() {
    var hits = async.Atomic<int>(0);
    var other = async.Thread.spawn(() => { hits.fetch_add(1); hits.fetch_add(1); });
    assert($"{hits.load()}" != "1", "not one");
    other.join();
    assert(hits.load() == 2, "both");
}

draw(hits: async.Atomic<int>): int {
    hits.store(hits.load() + 1);
    return 0;
}

# fails
logged_call_stores() {
    var hits = async.Atomic<int>(0);
    both((id: int) => { print($"{draw(hits)}"); });
    assert(hits.load() == 2, "both");
}

struct Total { var sum: int; }

# keeps: Total
# proves: hits
checked_sum_keeps_its_lock() {
    var total = async.Mutex<Total>(Total());
    var hits = async.Atomic<int>(0);
    both((id: int) => { hits.fetch_add(1); with (var t = total.lock()) { t.sum += 1; } });
    with (var t = total.lock()) { assert(t.sum == 2, "both"); }
}
