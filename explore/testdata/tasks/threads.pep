# What threads alone can see of the same types, with no task in the program.

import async;
import process;

struct Count { var n: int; }

struct Loud {
    var name: String;

    construct(name: String) { this.name = name; }

    destruct { print(name); }
}

start(body: async.ThreadBody): async.Thread { return async.Thread.spawn(body); }

join_all(threads: async.Thread[]) {
    for (var thread in threads) { thread.join(); }
}

# clock: idle
# outcomes: a b main, a main b, b a main, b main a, main a b, main b a
[Test]
any_waiter_or_the_unlocker_may_lock_next() {
    var mutex = async.Mutex<Count>(Count());
    var threads = Array<async.Thread>();
    with (var held = mutex.lock()) {
        threads.append(start(() => { with (var c = mutex.lock()) { print("a"); } }));
        threads.append(start(() => { with (var c = mutex.lock()) { print("b"); } }));
        async.Thread.sleep(1);
    }
    with (var again = mutex.lock()) { print("main"); }
    join_all(threads);
}

# outcomes: false false, false true
[Test]
try_lock_fails_only_for_a_holder() {
    var mutex = async.Mutex<Count>(Count());
    var other: async.Thread;
    with (var held = mutex.lock()) {
        other = start(() => { with (var c = mutex.lock()) {} });
        with (var c = mutex.try_lock()) { print(true); } else { print(false); }
    }
    with (var c = mutex.try_lock()) { print(true); } else { print(false); }
    other.join();
}

# bugs: deadlock
[Test]
a_wait_keeps_other_locks() {
    var outer = async.Mutex<Count>(Count());
    var inner = async.Mutex<Count>(Count());
    var changed = inner.condition();
    with (var o = outer.lock()) {
        start(() => { with (var p = outer.lock()) { with (var c = inner.lock()) { c.n = 1; changed.notify_one(); } } });
        with (var c = inner.lock()) { while (c.n == 0) { changed.wait(); } }
    }
}

# clock: idle
# outcomes: false, true
[Test]
an_early_notify_is_forgotten_and_true_may_be_spurious() {
    var mutex = async.Mutex<Count>(Count());
    var changed = mutex.condition();
    changed.notify_all();
    with (var c = mutex.lock()) { print(changed.wait_for(5)); }
}

# outcomes: 0, 1
[Test]
a_predicate_may_be_false_again_after_a_wake() {
    var mutex = async.Mutex<Count>(Count());
    var changed = mutex.condition();
    with (var c = mutex.lock()) {
        start(() => {
            with (var d = mutex.lock()) { d.n = 1; changed.notify_one(); }
            with (var d = mutex.lock()) { d.n = 0; }
        });
        changed.wait();
        print(c.n);
    }
}

# clock: idle
# outcomes: 1 2, 2 1
[Test]
a_blocked_senders_value_has_no_position() {
    var values = async.Channel<int>(1);
    values.send(0);
    var early = start(() => { values.send(1); });
    var late = start(() => { async.Thread.sleep(1); values.send(2); });
    async.Thread.sleep(2);
    values.receive();
    print($"{values.receive().value()} {values.receive().value()}");
    join_all([early, late]);
}

# outcomes: 1, no value is waiting, the channel is closed
[Test]
receive_for_ends_in_three_ways() {
    var values = async.Channel<int>();
    start(() => { values.send(1); values.try_receive(); values.close(); });
    var got = values.receive_for(5);
    print(got.is_ok() ? $"{got.value()}" : got.error().message);
}

# outcomes: 1, the time ran out
[Test]
a_select_that_runs_out_of_time_looks_once_more() {
    var values = async.Channel<int>();
    start(() => { values.send(1); });
    var select = async.Select<int>();
    select.receive(values, (n: int) => n + (values.count as int));
    var got = select.wait_for(5);
    print(got.is_ok() ? $"{got.value()}" : got.error().message);
}

# clock: idle
# outcomes: main waiter, waiter main
[Test]
a_new_writer_can_overtake_a_waiting_one() {
    var lock = async.RwLock<int>(0);
    var waiter: async.Thread;
    with (var held = lock.write()) {
        waiter = start(() => { with (var w = lock.write()) { print("waiter"); } });
        async.Thread.sleep(1);
    }
    with (var again = lock.write()) { print("main"); }
    waiter.join();
}

# outcomes: true true false
[Test]
anyone_may_release_a_semaphore() {
    var permits = async.Semaphore(0);
    start(() => { permits.release(); permits.release(); }).join();
    for (var i in 0..3) { print(permits.try_acquire()); }
}

# clock: idle
# outcomes: true
[Test]
the_last_arrival_leads() {
    var barrier = async.Barrier(2);
    var early = start(() => { expect_false(barrier.wait()); });
    async.Thread.sleep(1);
    print(barrier.wait());
    early.join();
}

# outcomes: a, b
[Test]
the_first_body_of_a_once_wins() {
    var once = async.Once();
    var other = start(() => { once.call(() => { print("a"); }); });
    once.call(() => { expect_false(once.is_done()); print("b"); });
    other.join();
}

# outcomes: body spawned, spawned body
[Test]
a_body_may_finish_before_spawn_returns() {
    var thread = start(() => { print("body"); });
    print("spawned");
    thread.join();
}

# outcomes: finished released joined, released finished joined
[Test]
a_thread_finishes_before_its_locals_are_released() {
    var local = async.ThreadLocal<Loud>();
    var thread = start(() => { local.set(Loud("released")); });
    while (!thread.is_finished()) {}
    print("finished");
    thread.join();
    print("joined");
}

# outcomes: main, main other, other main
[Test]
main_does_not_wait_for_other_threads() {
    start(() => { print("other"); });
    print("main");
}

# outcomes: last(exit 3)
[Test]
exit_ends_the_process_from_any_thread_without_destructors() {
    start(() => {
        var unseen = Loud("destructor");
        print("last");
        process.exit(3);
    }).join();
}
