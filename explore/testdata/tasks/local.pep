# Turns, timers, cancels and limits on one worker.

import async;
import "helpers";

# outcomes: first a1 b1 first a2 b2
[Test]
turns_are_first_in_first_out() {
    async.run(() => {
        var a = go(() => { print("a1"); async.yield_now(); print("a2"); });
        var b = go(() => { print("b1"); async.sleep(0); print("b2"); });
        print("first");
        async.yield_now();
        print("first");
        join_all([a, b]);
    });
}

# outcomes: sent got
[Test]
a_call_that_need_not_wait_keeps_the_turn() {
    async.run(() => {
        var values = async.Channel<int>();
        var reader = go(() => { values.receive(); print("got"); });
        async.yield_now();
        values.send(1);
        async.Thread.sleep(0);
        async.Atomic<int>(0).fetch_add(1);
        print("sent");
        reader.join();
    });
}

# outcomes: 1 2
[Test]
run_can_be_called_again() {
    async.run(() => { print(1); });
    async.run(() => { print(2); });
}

# clock: idle
# outcomes: short long
[Test]
timers_are_due_earliest_first() {
    async.run(() => { join_all([go(() => { async.sleep(3600000); print("long"); }), go(() => { async.sleep(5); print("short"); })]); });
}

# clock: idle
# outcomes: a b, b a
[Test]
tied_timers_have_no_order() {
    async.run(() => { join_all([go(() => { async.sleep(5); print("a"); }), go(() => { async.sleep(5); print("b"); })]); });
}

# bugs: assertion
# says: a sleep orders nothing
[Test]
the_longer_sleep_may_end_just_before_the_shorter() {
    async.run(() => {
        var order = Array<int>();
        join_all([go(() => { async.sleep(40); order.append(40); }), go(() => { async.sleep(5); order.append(5); })]);
        expect_equal(order[0], 5);
    });
}

# bugs: assertion
# says: a sleep orders nothing
[Test]
sleeps_order_nothing_on_the_default_clock() {
    async.run(() => {
        var slow = go(() => { async.sleep(1000); });
        async.sleep(1);
        expect_false(slow.is_finished());
    });
}

# clock: idle
# outcomes: 2
[Test]
time_passes_while_a_sleeper_holds_a_lock() {
    async.run(() => {
        var count = async.Mutex<Count>(Count());
        var add = () => { with (var c = count.lock()) { var seen = c.n; async.sleep(3600000); c.n = seen + 1; } };
        join_all([go(add), go(add)]);
        with (var c = count.lock()) { print(c.n); }
    });
}

# outcomes: b 7 c 7 again 7 later
[Test]
joiners_wake_in_order_and_may_join_again() {
    async.run(() => {
        var target = async.Task<int>.spawn_local(() => { async.yield_now(); return 7; });
        join_all([go(() => { print($"b {target.join().value()}"); }), go(() => { print($"c {target.join().value()}"); })]);
        go(() => { print("later"); });
        print($"again {target.join().value()}");
    });
}

# outcomes: set released 0 joined 5
[Test]
a_task_local_is_not_inherited_and_dies_with_its_task() {
    var loud = async.TaskLocal<Loud>();
    var number = async.TaskLocal<int>();
    number.set(5);
    async.run(() => {
        expect_false(number.is_set());
        number.set(1);
        go(() => {
            expect_equal(number.get(), 0);
            loud.set(Loud("released"));
            with (var value = loud.enter()) { expect_equal(value.name, "released"); }
            print("set");
        }).join();
        number.clear();
        print($"{number.get()} joined");
    });
    print(number.get());
}

# outcomes: false 3
[Test]
outside_a_task() {
    async.yield_now();
    async.sleep(1);
    print(async.is_cancelled());
    print(async.run_blocking<int>(() => 3));
}

# outcomes: true done other the task was cancelled
[Test]
a_task_cancelled_before_it_starts_runs_and_does_not_sleep() {
    async.run(() => {
        var task = async.Task<int>.spawn_local(() => {
            print(async.is_cancelled());
            async.sleep(1000);
            async.sleep(0);
            print("done");
            return 1;
        });
        go(() => { print("other"); });
        task.cancel();
        var error = task.join().error();
        expect_true(error.is_cancelled() && !error.is_timed_out());
        print(error.message);
    });
}

# outcomes: false 1
[Test]
a_cancel_reaches_neither_children_nor_a_finished_task() {
    async.run(() => {
        var parent = go(() => { go(() => { print(async.is_cancelled()); }); });
        parent.cancel();
        var finished = async.Task<int>.spawn_local(() => 1);
        finished.join();
        finished.cancel();
        print(finished.join().value());
    });
}

# outcomes: the waiting task was cancelled
[Test]
a_cancel_ends_a_join() {
    async.run(() => {
        var gate = async.Latch(1);
        var target = go(() => { gate.wait(); });
        var joiner = go(() => { print(target.join().error().message); });
        async.yield_now();
        joiner.cancel();
        joiner.join();
        gate.count_down();
    });
}

# outcomes: the wait for the task timed out 4
[Test]
a_timeout_ends_a_join_and_the_target_goes_on() {
    async.run(() => {
        var gate = async.Latch(1);
        var target = async.Task<int>.spawn_local(() => { gate.wait(); return 4; });
        with (var limit = async.timeout(10)) {
            var error = target.join().error();
            expect_true(error.is_timed_out() && !error.is_cancelled() && limit.is_expired());
            print(error.message);
        }
        gate.count_down();
        print(target.join().value());
    });
}

[Test]
a_longer_sleep_cannot_end_before_its_limit() {
    async.run(() => {
        with (var limit = async.timeout(10)) {
            async.sleep(5000);
            expect_true(limit.is_expired());
        }
    });
}

# clock: idle
# outcomes: outer true inner false marker
[Test]
the_earliest_limit_applies_from_the_call() {
    async.run(() => {
        var marker = go(() => { async.sleep(11); print("marker"); });
        var made = async.timeout(10);
        async.sleep(6);
        with (var outer = made) {
            with (var inner = async.timeout(100)) {
                async.sleep(50);
                print($"outer {outer.is_expired()} inner {inner.is_expired()}");
            }
        }
        marker.join();
    });
}

# bugs: assertion
# says: this needs a timeout
[Test]
a_timeout_may_come_early() {
    async.run(() => {
        var quick = go(() => {});
        with (var limit = async.timeout(60000)) { expect_true(quick.join().is_ok()); }
    });
}

# clock: idle
[Test]
a_timeout_waits_for_the_idle_clock() { a_quick_join(); }

a_quick_join() {
    async.run(() => {
        var quick = go(() => {});
        with (var limit = async.timeout(1)) { expect_true(quick.join().is_ok()); }
    });
}

[Test]
a_poll_of_a_deadline_ends() {
    async.run(() => { with (var limit = async.timeout(5)) { while (!limit.is_expired()) { async.yield_now(); } } });
}

# outcomes: cancelled late false after
[Test]
shutdown_cancels_a_dropped_task_but_not_a_later_one() {
    async.run(() => {
        go(() => {
            while (!async.is_cancelled()) { async.sleep(10); }
            print("cancelled");
            go(() => { print($"late {async.is_cancelled()}"); });
        });
        async.yield_now();
    });
    print("after");
}

# outcomes: busy 1 2 3, busy 1 3 2, busy 2 1 3, busy 2 3 1, busy 3 1 2, busy 3 2 1
[Test]
shutdown_wakes_waiting_tasks_in_any_order() {
    var never = async.Channel<int>();
    async.run(() => {
        for (var i in 1..4) { go(() => { never.receive(); print(i); }); }
        async.yield_now();
        go(() => { print("busy"); });
    });
}

[Test]
a_shutdown_of_many_tasks_stays_small() {
    var never = async.Channel<int>();
    async.run(() => {
        for (var i in 0..24) { go(() => { never.receive(); }); }
        async.yield_now();
    });
}

# outcomes: ready dozer timer, ready timer dozer, timer ready dozer
[Test]
an_empty_sleep_may_end_after_a_timer_that_is_due() {
    async.run(() => {
        var sleeper = go(() => { async.sleep(1); print("timer"); });
        async.yield_now();
        go(() => { print("ready"); });
        async.sleep(0);
        print("dozer");
        sleeper.join();
    });
}

# bugs: deadlock
# says: the shutdown never ends: the first task has returned and the others are cancelled, but main/task#2 waits for ever in never.wait()
[Test]
an_uninterruptible_wait_hangs_the_shutdown() {
    var never = async.Latch(1);
    async.run(() => { go(() => { never.wait(); }); });
}

# bugs: livelock
# says: the shutdown never ends
[Test]
a_loop_that_ignores_its_cancel_hangs_the_shutdown() {
    async.run(() => { go(() => { while (true) { async.yield_now(); } }); });
}

# bugs: livelock
# says: a task spins on its worker: main/task#1 never waits or yields, so main/task#2 cannot run
[Test]
a_spin_starves_its_worker() {
    async.run(() => {
        var flag = async.Atomic<bool>(false);
        go(() => { flag.store(true); });
        while (!flag.load()) {}
    });
}

struct Pair { var other: async.Task<void>; }

[Test] [ShouldPanic("async.run: every task is waiting for another task and none can continue")]
a_join_cycle_panics() {
    async.run(() => {
        var pair = Pair();
        var a = go(() => { pair.other.join(); });
        pair.other = go(() => { a.join(); });
        a.join();
    });
}

[Test] [ShouldPanic("Task.join: a task cannot join itself")]
a_task_joins_itself() {
    async.run(() => {
        var pair = Pair();
        pair.other = go(() => { pair.other.join(); });
    });
}

[Test] [ShouldPanic("async.run: already inside async.run")]
run_in_a_task() { async.run(() => { async.run(() => {}); }); }

[Test] [ShouldPanic("Task.spawn_local: not inside async.run")]
spawn_local_outside() { go(() => {}); }

[Test] [ShouldPanic("async.current_backend: not inside async.run")]
backend_outside() { async.current_backend(); }

[Test] [ShouldPanic("async.timeout: not called from a task")]
timeout_outside() { with (var limit = async.timeout(1)) {} }

[Test] [ShouldPanic("RuntimeOptions.stack_size: less than 16 KiB")]
a_small_stack() { async.RuntimeOptions().stack_size(16384).stack_size(16383); }

[Test] [ShouldPanic("RuntimeOptions.workers")]
no_workers() { async.RuntimeOptions().workers(0); }

[Test] [ShouldPanic("RuntimeOptions.blocking_threads")]
no_blocking_threads() { async.RuntimeOptions().blocking_threads(0); }

[Test] [ShouldPanic("async.run: the Iocp I/O backend is not available on this system")]
a_missing_backend() {
    async.run(() => { expect_true(async.current_backend() == async.Backend.Epoll); });
    async.run_with(async.RuntimeOptions().backend(async.Backend.Iocp), () => {});
}

# endless: true
# bugs: deadlock
# says: main/task#2 and main/task#3 wait for each other
[Test]
a_server_with_two_stuck_tasks() {
    var a = async.Mutex<Count>(Count());
    var b = async.Mutex<Count>(Count());
    async.run(() => {
        go(() => { with (var x = a.lock()) { async.yield_now(); with (var y = b.lock()) {} } });
        go(() => { with (var y = b.lock()) { async.yield_now(); with (var x = a.lock()) {} } });
        while (true) { async.sleep(1000); }
    });
}

# endless: true
[Test]
a_server_whose_tasks_all_go_on() {
    async.run(() => {
        var ticks = async.Channel<bool>(1);
        go(() => { while (true) { async.sleep(1000); ticks.send(true); } });
        go(() => { for (var tick in ticks) {} }).join();
    });
}

# outcomes: false, true
[Test]
a_limit_made_early_may_pass_before_a_shorter_one_around_it() {
    async.run(() => {
        var early = async.timeout(20);
        with (var outer = async.timeout(10)) {
            with (var inner = early) { async.Channel<int>().receive(); }
            print(outer.is_expired());
        }
    });
}

# bugs: deadlock
# says: main/reader#2 waits for ever in lines.receive()
[Test]
a_task_is_named_after_its_variable() {
    async.run(() => {
        var lines = async.Channel<int>();
        var reader = async.Task<void>.spawn_local(() => { lines.receive(); });
        reader.join();
    });
}

# clock: idle
# outcomes: short long
[Test]
a_poll_takes_time_on_the_idle_clock() {
    async.run(() => {
        var slow = go(() => { async.sleep(2); print("long"); });
        go(() => { async.sleep(1); print("short"); });
        while (!slow.is_finished()) { async.yield_now(); }
    });
}

# clock: idle
[Test]
and_lets_it_pass_once_there_are_threads() {
    async.Thread.spawn(() => {}).join();
    async.run(() => {
        var sleeper = go(() => { async.sleep(1); });
        while (!sleeper.is_finished()) { async.yield_now(); }
    });
}

# bugs: deadlock
# says: main/task#1 and main/task#3 wait for each other, so main/task#2 loops for ever
[Test]
a_cycle_beside_a_ticker() {
    var mutex = async.Mutex<Count>(Count());
    async.run(() => {
        go(() => { while (!async.is_cancelled()) { async.sleep(1000); } });
        with (var held = mutex.lock()) { go(() => { with (var c = mutex.lock()) {} }).join(); }
    });
}
