# Each test is searched under every schedule. Its name starts with the kind of
# bug that must be found, or with "verified".
import async;
import [Atomic, Channel, Mutex, Select, Thread] from async;

[Shared]
struct Ticket {
    const drops: Atomic<int>;
    construct(drops: Atomic<int>) { this.drops = drops; }
    destruct { drops.fetch_add(1); }
}

struct Parcel {
    var ticket: Ticket;
    construct(ticket: Ticket) { this.ticket = ticket; }
}

# Runs the body on this many threads, and joins them.
together(count: int, body: async.ThreadBody) {
    for (var thread in (0..count).map((i) => Thread.spawn(body)).to_array()) { thread.join(); }
}

# Repeats the body until another thread says stop. The search ends only if the
# body comes back to states that it has been in.
repeatedly(body: () => void) {
    var stop = Atomic<bool>(false);
    Thread.spawn(() => { stop.store(true); });
    while (!stop.load()) { body(); }
}

[Test]
verified_collections_keep_no_history() {
    var array = [1, 2];
    var deque: Deque<int> = [1, 2];
    var hashed = [1: 1, 2: 2];
    var sorted = Map<int, int>();
    var channel = Channel<int>();
    channel.send(1);
    repeatedly(() => {
        array.append(array.remove_at(0));
        deque.push_back(deque.pop_front());
        hashed.remove(array[0]);
        hashed[array[0]] = 1;
        if (!sorted.remove(1)) { sorted[1] = 1; }
        channel.send(channel.receive().value());
        array.iterate().count();
        deque.iterate().count();
        hashed.iterate().count();
        sorted.iterate().count();
    });
}

[Test]
verified_barrier_keeps_no_history() {
    var barrier = async.Barrier(2);
    Thread.spawn(() => { while (true) { barrier.wait(); } });
    repeatedly(() => { barrier.wait(); });
}

[Test]
verified_barrier_releases_a_waiter_that_missed_a_round() {
    var barrier = async.Barrier(2);
    var leaders = Atomic<int>(0);
    together(4, () => { leaders.fetch_add(barrier.wait() as int); });
    assert(leaders.load() == 2, "one leader in each round");
}

[Test]
verified_channel_hands_over_counted_values() {
    var drops = Atomic<int>(0);
    var parcels = Channel<Parcel>(1);
    var tickets = Channel<Ticket>(1);
    together(2, () => {
        parcels.send(Parcel(Ticket(drops)));
        tickets.send(parcels.receive().value().ticket);
        tickets.receive();
    });
    assert(drops.load() == 2, "each ticket is dropped once");
}

[Test]
verified_select_hands_over_counted_values() {
    var drops = Atomic<int>(0);
    var parcels = Channel<Parcel>(1);
    together(2, () => {
        var sender = Select<bool>();
        sender.send(parcels, Parcel(Ticket(drops)), (): bool => true);
        sender.wait();
        var receiver = Select<bool>();
        receiver.receive(parcels, (parcel: Parcel): bool => true);
        receiver.wait();
    });
    assert(drops.load() == 2, "each ticket is dropped once");
}

[Test]
assertion_select_looks_at_one_arm_at_a_time() {
    var first = Channel<int>();
    var second = Channel<int>();
    second.send(1);
    Thread.spawn(() => {
        first.send(1);
        second.try_receive();
    });
    var select = Select<int>();
    select.receive(first, (n: int): int => n);
    select.receive(second, (n: int): int => n);
    assert(select.try_wait().is_ok(), "some arm is ready at every instant");
}

[Test]
verified_rwlock_excludes_and_publishes() {
    var lock = async.RwLock<int>(0);
    var count = Atomic<int>(0);
    together(2, () => {
        with (lock.write()) { count.store(count.load() + 1); }
        with (lock.read()) { assert(count.load() == count.load(), "no writer is inside"); }
    });
    assert(count.load() == 2, "no update is lost");
}

[Test]
verified_rwlock_replaces_counted_values() {
    var drops = Atomic<int>(0);
    var lock = async.RwLock<Ticket>(Ticket(drops));
    together(2, () => {
        lock.replace(Ticket(drops));
        with (var ticket = lock.read()) { assert(ticket.drops === drops, "the value is alive"); }
    });
    assert(drops.load() == 2, "the replaced values are dropped");
}

[Test]
deadlock_second_read_behind_a_writer() {
    var lock = async.RwLock<int>(0);
    Thread.spawn(() => { lock.replace(1); });
    with (lock.read()) { lock.read(); }
}

[Test]
verified_lazy_builds_once_and_publishes() {
    var drops = Atomic<int>(0);
    var builds = Atomic<int>(0);
    var lazy = async.Lazy<Ticket>(() => {
        builds.fetch_add(1);
        return Ticket(drops);
    });
    together(2, () => {
        lazy.get();
        assert(builds.load() == 1 && drops.load() == 0, "one value was built, and lives");
    });
}

# Main does not wait for the two threads, so only their cycle shows the bug.
[Test]
deadlock_onces_that_call_each_other() {
    var first = async.Once();
    var second = async.Once();
    Thread.spawn(() => { first.call(() => { second.call(() => {}); }); });
    Thread.spawn(() => { second.call(() => { first.call(() => {}); }); });
}

[Test]
verified_semaphore_and_latch_publish() {
    var turn = async.Semaphore(1);
    var done = async.Latch(2);
    var count = Atomic<int>(0);
    for (var i in 0..2) {
        Thread.spawn(() => {
            with (turn.permit()) { count.store(count.load() + 1); }
            done.count_down();
        });
    }
    done.wait();
    assert(count.load() == 2, "no update is lost");
}

[Test]
verified_timed_wait_prefers_its_predicate() {
    var items = Mutex<int[]>(Array<int>());
    var changed = items.condition();
    Thread.spawn(() => {
        with (var list = items.lock()) { list.append(1); }
        changed.notify_one();
    });
    with (var list = items.lock()) {
        var ready = changed.wait_while_for(5, (held: int[]): bool => held.is_empty);
        assert(ready != list.is_empty, "the result agrees with the value");
    }
}

[Test]
panic_two_threads_join_one() {
    var worker = Thread.spawn(() => {});
    together(2, () => { worker.join(); });
}
