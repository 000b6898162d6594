# Ids from an atomic counter.
import async;

struct Owners { var of: Map<int, int> = Map<int, int>(); }

const owners = async.Mutex<Owners>(Owners());

# The threads differ anyway, as each has its own slot.
both(body: shared (int) => void) {
    var threads = Array<async.Thread>();
    for (var slot in 0..2) { threads.append(async.Thread.spawn(() => { print([0, 1][slot]); body(slot); })); }
    for (var thread in threads) { thread.join(); }
}

# proves: the ids from next
keys_of_a_sorted_map() {
    var next = async.Atomic<int>(0);
    both((slot: int) => {
        var id = next.fetch_add(1) + 1;
        assert(id != 0, "zero is no id");
        with (var o = owners.lock()) { assert(o.of.insert(id, slot), "new"); }
        with (var o = owners.lock()) { assert(o.of[id] == slot, "mine"); }
    });
}

drawn(next: async.Atomic<int>, stride: int): int[] {
    var ids = [async.Channel<int>(), async.Channel<int>()];
    var first = ids[0];
    var second = ids[1];
    both((slot: int) => { (slot == 0 ? first : second).send(next.fetch_add(stride)); });
    return [first.receive().value(), second.receive().value()];
}

# fails
one_order() {
    var ids = drawn(async.Atomic<int>(0), 1);
    assert(ids[0] < ids[1], "first");
}

# fails
other_order() {
    var ids = drawn(async.Atomic<int>(0), 1);
    assert(ids[1] < ids[0], "second");
}

# fails
stride_of_zero() {
    var ids = drawn(async.Atomic<int>(0), 0);
    assert(ids[0] != ids[1], "distinct");
}

# fails
neighbours() {
    var next = async.Atomic<int>(0);
    var first = next.fetch_add(1);
    assert(first + 1 != next.fetch_add(1), "apart");
}

# fails
wraps() {
    var next = async.Atomic<int>(2147483647);
    assert(next.fetch_add(1) != next.fetch_add(1), "distinct");
    assert(next.fetch_add(1) > 0, "positive");
}

# fails
two_counters_of_one_place() {
    var ids = Array<int>();
    for (var i in 0..2) { ids.append(async.Atomic<int>(0).fetch_add(1)); }
    assert(ids[0] != ids[1], "distinct");
}

# fails
counter_is_reset() {
    var next = async.Atomic<int>(0);
    var first = next.fetch_add(1);
    next.store(0);
    assert(next.fetch_add(1) != first, "distinct");
}

least_slot(): int {
    var next = async.Atomic<int>(0);
    both((slot: int) => {
        var id = next.fetch_add(1);
        with (var o = owners.lock()) { o.of[id] = slot; }
    });
    with (var o = owners.lock()) { return o.of.first().value().1; }
}

# fails
map_shows_one_order() { assert(least_slot() == 0, "first"); }

# fails
map_shows_other_order() { assert(least_slot() == 1, "second"); }
