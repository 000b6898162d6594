# Channels, selects and locks in tasks.

import async;
import "helpers";

# outcomes: unlocked again a b
[Test]
a_mutex_wakes_the_oldest_and_hands_nothing_over() {
    async.run(() => {
        var mutex = async.Mutex<Count>(Count());
        var tasks = Array<async.Task<void>>();
        with (var held = mutex.lock()) {
            for (var name in ["a", "b"]) { tasks.append(go(() => { with (var c = mutex.lock()) { print(name); } })); }
            async.yield_now();
        }
        print("unlocked");
        with (var held = mutex.try_lock()) { if (mutex.is_held()) { print("again"); } }
        join_all(tasks);
    });
}

# outcomes: b a
[Test]
a_task_that_loses_the_retry_goes_to_the_back() {
    async.run(() => {
        var mutex = async.Mutex<Count>(Count());
        var tasks = Array<async.Task<void>>();
        with (var held = mutex.lock()) {
            for (var name in ["a", "b"]) { tasks.append(go(() => { with (var c = mutex.lock()) { print(name); } })); }
            async.yield_now();
        }
        with (var held = mutex.lock()) { async.yield_now(); }
        join_all(tasks);
    });
}

[Test]
each_task_is_its_own_holder() {
    async.run(() => {
        var mutex = async.Mutex<Count>(Count());
        with (var held = mutex.lock()) {
            go(() => { with (var c = mutex.try_lock()) { expect_false(mutex.is_held()); } }).join();
        }
    });
}

[Test] [ShouldPanic("Mutex.lock: the caller already holds this Mutex")]
a_task_locks_twice() {
    var mutex = async.Mutex<Count>(Count());
    async.run(() => { with (var a = mutex.lock()) { with (var b = mutex.lock()) {} } });
}

# bugs: deadlock
[Test]
a_task_is_not_the_thread_that_called_run() {
    var mutex = async.Mutex<Count>(Count());
    with (var outer = mutex.lock()) { async.run(() => { with (var inner = mutex.lock()) {} }); }
}

# bugs: deadlock
# says: main/task#1 and main/task#2 wait for each other
[Test]
a_join_under_a_lock() {
    var mutex = async.Mutex<Count>(Count());
    async.run(() => { with (var held = mutex.lock()) { go(() => { with (var c = mutex.lock()) {} }).join(); } });
}

# outcomes: a b
[Test]
notify_one_wakes_the_oldest_task_and_is_otherwise_forgotten() {
    async.run(() => {
        var mutex = async.Mutex<Count>(Count());
        var changed = mutex.condition();
        changed.notify_one();
        var tasks = Array<async.Task<void>>();
        for (var name in ["a", "b"]) {
            tasks.append(go(() => { with (var c = mutex.lock()) { changed.wait_while((c: Count) => c.n == 0); print(name); } }));
        }
        async.yield_now();
        with (var c = mutex.lock()) { c.n = 1; }
        changed.notify_one();
        tasks[0].join();
        async.yield_now();
        expect_false(tasks[1].is_finished());
        changed.notify_all();
    });
}

# bugs: assertion
# says: this needs a spurious wakeup: main/task#1 wakes from changed
[Test]
a_task_may_wake_spuriously() {
    async.run(() => {
        var mutex = async.Mutex<Count>(Count());
        var changed = mutex.condition();
        go(() => { async.yield_now(); with (var c = mutex.lock()) { c.n = 1; changed.notify_one(); } });
        with (var c = mutex.lock()) {
            changed.wait();
            expect_equal(c.n, 1);
        }
    });
}

# bugs: deadlock
[Test]
progress_never_rests_on_a_spurious_wakeup() {
    async.run(() => {
        var mutex = async.Mutex<Count>(Count());
        var changed = mutex.condition();
        go(() => { with (var c = mutex.lock()) { c.n = 1; } });
        with (var c = mutex.lock()) { while (c.n == 0) { changed.wait(); } }
    });
}

# clock: idle
# outcomes: false true
[Test]
a_condition_keeps_its_own_limit_and_ignores_a_timeout() {
    async.run(() => {
        var mutex = async.Mutex<Count>(Count());
        var changed = mutex.condition();
        go(() => { async.sleep(50); with (var c = mutex.lock()) { c.n = 1; } });
        with (var limit = async.timeout(1)) {
            with (var c = mutex.lock()) {
                print(changed.wait_while_for(10, (c: Count) => c.n == 0));
                print(changed.wait_while_for(100, (c: Count) => c.n == 0));
            }
        }
    });
}

# outcomes: 1 2 3 the channel is closed
[Test]
a_bounded_channel_parks_its_sender() {
    async.run(() => {
        var values = async.Channel<int>(1);
        go(() => { for (var i in 1..4) { values.send(i); } values.close(); });
        for (var value in values) { print(value); }
        print(values.receive().error().message);
    });
}

# outcomes: thief 1 a 2
[Test]
a_channel_hands_nothing_over() {
    async.run(() => {
        var values = async.Channel<int>();
        var a = go(() => { print($"a {values.receive().value()}"); });
        async.yield_now();
        values.send(1);
        print($"thief {values.receive().value()}");
        async.yield_now();
        values.send(2);
        a.join();
    });
}

# outcomes: kept dropped false
[Test]
close_fails_a_parked_sender_and_keeps_the_queue() {
    async.run(() => {
        var values = async.Channel<Loud>(1);
        values.send(Loud("kept"));
        var sender = go(() => { var sent = values.send(Loud("dropped")); print(sent); });
        async.yield_now();
        values.close();
        expect_true(values.receive().is_ok());
        sender.join();
    });
}

# outcomes: true false 1 the task was cancelled no value is waiting ended
[Test]
a_cancel_matters_only_to_a_call_that_must_wait() {
    async.run(() => {
        var values = async.Channel<int>(1);
        go(() => {
            print(values.send(1));
            print(values.send(2));
            print(values.receive().value());
            print(values.receive_for(5).error().message);
            print(values.try_receive().error().message);
            for (var value in values) { print(value); }
            print("ended");
        }).cancel();
    });
}

# outcomes: no value is waiting no value is waiting false
[Test]
limits_end_channel_waits() {
    async.run(() => {
        var values = async.Channel<int>(1);
        print(values.receive_for(5).error().message);
        with (var limit = async.timeout(5)) {
            print(values.receive().error().message);
            values.send(1);
            print(values.send(2));
        }
    });
}

# bugs: assertion
# says: a cancel loses a message: main/task#2 is cancelled while results is full
[Test]
a_cancel_loses_a_message() {
    async.run(() => {
        var results = async.Channel<int>(1);
        var producer = go(() => { results.send(1); results.send(2); });
        async.yield_now();
        producer.cancel();
        producer.join();
        results.receive();
        expect_true(results.try_receive().is_ok());
    });
}

# outcomes: 1
[Test]
a_cancelled_receiver_does_not_swallow_a_wake() {
    async.run(() => {
        var values = async.Channel<int>();
        var quitter = go(() => { values.receive(); });
        var stayer = go(() => { print(values.receive().value()); });
        async.yield_now();
        quitter.cancel();
        quitter.join();
        values.send(1);
        stayer.join();
    });
}

either(a: async.Channel<int>, b: async.Channel<int>): async.Select<int> {
    var select = async.Select<int>();
    select.receive(a, (n: int) => n);
    select.receive(b, (n: int) => n);
    return select;
}

# outcomes: 1 10 2 every channel is closed
[Test]
a_select_parks_and_rotates() {
    async.run(() => {
        var a = async.Channel<int>();
        var b = async.Channel<int>();
        go(() => { a.send(1); a.send(2); b.send(10); a.close(); async.yield_now(); b.close(); });
        var select = either(a, b);
        for (var i in 0..3) { print(select.wait().value()); }
        print(select.wait().error().message);
    });
}

# outcomes: 0 the select has no channels 2
[Test]
a_send_arm_parks_and_fires_once() {
    async.run(() => {
        var full = async.Channel<int>(1);
        full.send(1);
        var select = async.Select<int>();
        select.send(full, 2, () => 0);
        go(() => { full.receive(); });
        print(select.wait().value());
        print(select.wait().error().message);
        print(full.receive().value());
    });
}

# outcomes: the time ran out the time ran out the task was cancelled
[Test]
limits_and_cancels_end_a_select() {
    async.run(() => {
        var select = either(async.Channel<int>(), async.Channel<int>());
        print(select.wait_for(5).error().message);
        with (var limit = async.timeout(5)) { print(select.wait().error().message); }
        go(() => { print(select.wait().error().message); });
        async.yield_now();
    });
}

# outcomes: select 1 behind 2
[Test]
a_select_passes_on_a_wake_that_it_does_not_use() {
    async.run(() => {
        var a = async.Channel<int>();
        var b = async.Channel<int>();
        var tasks = [go(() => { print($"select {either(a, b).wait().value()}"); }), go(() => { print($"behind {b.receive().value()}"); })];
        async.yield_now();
        b.send(2);
        a.send(1);
        join_all(tasks);
    });
}

# outcomes: refused writer reader
[Test]
a_parked_writer_keeps_readers_out() {
    async.run(() => {
        var lock = async.RwLock<int>(0);
        var tasks = Array<async.Task<void>>();
        with (var value = lock.read()) {
            tasks.append(go(() => { with (var v = lock.write()) { print("writer"); async.yield_now(); } }));
            tasks.append(go(() => { if (!lock.try_read().locked) { print("refused"); } with (var v = lock.read()) { print("reader"); } }));
            async.yield_now();
        }
        join_all(tasks);
    });
}

# bugs: deadlock
# says: main/task#2 and main/task#1 wait for each other
[Test]
reading_twice_around_a_writer() {
    async.run(() => {
        var lock = async.RwLock<int>(0);
        with (var first = lock.read()) {
            go(() => { with (var v = lock.write()) {} });
            async.yield_now();
            with (var second = lock.read()) {}
        }
    });
}

[Test] [ShouldPanic("RwLock.read: the caller holds this RwLock for writing")]
reading_while_writing() {
    var lock = async.RwLock<int>(0);
    async.run(() => { with (var a = lock.write()) { with (var b = lock.read()) {} } });
}

# outcomes: release permit count latch true false
[Test]
counters_park_and_ignore_cancels_and_timeouts() {
    async.run(() => {
        var permits = async.Semaphore(0);
        var latch = async.Latch(1);
        var barrier = async.Barrier(2);
        var task = go(() => {
            with (var limit = async.timeout(1)) {
                permits.acquire();
                print("permit");
                latch.wait();
                print("latch");
                print(barrier.wait());
            }
        });
        async.yield_now();
        task.cancel();
        async.yield_now();
        print("release");
        permits.release();
        async.yield_now();
        print("count");
        latch.count_down();
        print(barrier.wait());
    });
}

const once = async.Once();

[Test] [ShouldPanic("Once.call: the body called 'call' on the Once that is running it")]
a_once_mistakes_another_task_for_itself() {
    async.run(() => { join_all([go(() => { once.call(() => { async.yield_now(); }); }), go(() => { once.call(() => {}); })]); });
}
