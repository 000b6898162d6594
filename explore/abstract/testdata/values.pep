# Captured numbers, the variables of loops, and text.
import async;
import process;
import text;

struct Board { var last: String = ""; var seen: int[] = [0, 0, 0]; }

both(body: shared (int) => void) {
    var threads = Array<async.Thread>();
    for (var id in 1..3) { threads.append(async.Thread.spawn(() => { body(id); }, $"worker-{id}")); }
    for (var thread in threads) { thread.join(); }
}

meet() { async.Channel<int>().try_receive(); }

# proves: id
printed_in_every_form() {
    both((id: int) => { print($"{id} {id + 1:>4} {id:04x} {id * 0.5:.2} " + id.to_string()); });
}

# proves: id
in_a_message() {
    var board = async.Mutex<Board>(Board());
    both((id: int) => { with (var b = board.lock()) { assert(b.seen.count == 3, $"worker {id}"); } });
}

# proves: the text made at
kept_as_text() {
    var board = async.Mutex<Board>(Board());
    both((id: int) => { with (var b = board.lock()) { b.seen[id] = 1; b.last = $"worker {id}"; } });
}

# proves: share out the passes
counter_feeds_text() {
    var total = async.Atomic<int>(0);
    both((id: int) => { for (var i in 0..200) { print($"{id}: {i}"); total.fetch_add(1); } });
    assert(total.load() == 400, "all");
}

# proves: any number of passes
loop_that_returns() {
    var stop = async.Atomic<bool>(false);
    var stopper = async.Thread.spawn(() => { stop.store(true); });
    both((id: int) => { for (var i in 0..100000) { if (stop.load()) { return; } } });
    stopper.join();
}

# fails
branch() { both((id: int) => { assert(id != 2, "two"); }); }

# fails
ordered() { both((id: int) => { assert(id < 2, "two"); }); }

# fails
index() { both((id: int) => { print([1, 2][id]); }); }

# fails
overflow() { both((id: int) => { print(2147483646 + id); }); }

# fails
divisor() { both((id: int) => { print(10 / (id - 2)); }); }

# fails
shift() { both((id: int) => { print(1 << (id * 16)); }); }

# fails
large_capture() {
    for (var big in [1, 2147483647]) { async.Thread.spawn(() => { print(big + 1); }).join(); }
}

# fails
last_of_a_range() { for (var i in 2147483640..2147483647) { print(i + 2); } }

# fails
widened_negative() { both((id: int) => { assert(((id - 2) as ulong) < 4294967296, "wraps"); }); }

# fails
narrowed() { both((id: int) => { assert((((id as long) * 2000000000) as int) >= 0, "wraps"); }); }

# fails
float_compared() { both((id: int) => { assert(!(id * 0.5 > 0.75), "one"); }); }

# fails
text_compared() { both((id: int) => { assert($"w{id}" != "w2", "two"); }); }

# fails
text_measured() { both((id: int) => { assert($"{id * 5}".size != 2, "ten"); }); }

# fails
text_as_key() {
    var names = async.Mutex<HashSet<String>>(HashSet<String>());
    both((id: int) => { with (var n = names.lock()) { n.insert($"w{id}"); assert(n.count == 1, "two"); } });
}

# fails
through_bytes() {
    both((id: int) => {
        assert(text.Utf8.decode_lossy([((id & 3) + 48) as u8]) != "2", "two");
    });
}

# fails
in_an_atomic_float() {
    both((id: int) => { assert(!async.Atomic<double>(id as double).compare_exchange(2.0, 0.0), "two"); });
}

# fails
in_a_steering_atomic() {
    var owner = async.Atomic<int>(0);
    owner.compare_exchange(0, 0);
    both((id: int) => { owner.store(id); });
    assert(!owner.compare_exchange(1, 0), "one was last");
}

# fails
through_a_channel() {
    var ids = async.Channel<int>();
    both((id: int) => { ids.send(id); });
    assert(ids.receive().value() == 1, "in order");
}

# fails
counter_steers_late() {
    both((id: int) => { for (var i in 0..12) { meet(); assert($"{i}" != "11", "last"); } });
}

# unproved: the status varies, which is a warning that only a real run may give
as_exit_status() {
    var ids = async.Channel<int>();
    both((id: int) => { ids.send(id); });
    process.exit(ids.receive().value());
}
