# Several workers, the blocking pool, and threads beside tasks.

import async;
import process;
import "helpers";

[ThreadLocal]
var home: int;

# outcomes: 0, 1
[Test]
any_worker_may_take_a_spawn() {
    home = 1;
    async.run(() => { print(async.spawn<int>(() => { async.yield_now(); return home; }).join().value()); });
}

# outcomes: 1 0
[Test]
each_worker_gets_one_task_in_worker_order() {
    home = 1;
    async.run(() => {
        var homes = async.Channel<int>();
        var tasks = async.spawn_on_each_worker(() => { homes.send(home); });
        tasks[0].join();
        tasks[1].join();
        var a = homes.receive().value();
        print($"{a + homes.receive().value()} {homes.count}");
    });
}

# outcomes: pinned shared
[Test]
a_pinned_task_goes_ahead_of_the_shared_queue() {
    alone(() => {
        var any = async.spawn<void>(() => { print("shared"); });
        async.spawn_on_each_worker(() => { print("pinned"); });
        any.join();
    });
}

# outcomes: first spawned
[Test]
one_yield_does_not_start_a_spawn() {
    alone(() => {
        var task = async.spawn<void>(() => { print("spawned"); });
        async.yield_now();
        print("first");
        task.join();
    });
}

[Test]
a_poll_that_yields_sees_a_spawn_finish() {
    alone(() => {
        var task = async.spawn<int>(() => 1);
        while (!task.is_finished()) { async.yield_now(); }
    });
}

# bugs: livelock
[Test]
a_poll_that_does_not_yield_never_does() {
    async.run(() => {
        var task = async.spawn<int>(() => 1);
        while (!task.is_finished()) {}
    });
}

# bugs: livelock
# says: a task spins on its worker
[Test]
two_spawns_may_land_on_one_worker() {
    var flag = async.Atomic<bool>(false);
    async.run(() => {
        var spinner = async.spawn<void>(() => {
            go(() => { flag.store(true); });
            while (!flag.load()) {}
        });
        spinner.join();
    });
}

# bugs: assertion
[Test]
spawns_race() {
    var n = async.Atomic<int>(0);
    async.run(() => { join_all(async.spawn_on_each_worker(() => { n.store(n.load() + 1); })); });
    expect_equal(n.load(), 2);
}

# outcomes: 0 0, 0 1, 1 0, 1 1
[Test]
a_yield_is_no_fence() {
    var x = async.Atomic<int>(0);
    var y = async.Atomic<int>(0);
    async.run(() => {
        var other = async.spawn<int>(() => { y.store(1); async.yield_now(); return x.load(); });
        x.store(1);
        async.yield_now();
        var seen = y.load();
        print($"{seen} {other.join().value()}");
    });
}

[Test]
a_spawn_and_its_join_pass_views() {
    var x = async.Atomic<int>(0);
    async.run(() => {
        x.store(1);
        async.spawn<void>(() => { expect_equal(x.load(), 1); x.store(2); }).join();
        async.run_blocking<void>(() => { expect_equal(x.load(), 2); x.store(3); });
        expect_equal(x.load(), 3);
    });
}

[Test]
a_mutex_excludes_tasks_on_two_workers() {
    var count = async.Mutex<Count>(Count());
    async.run(() => {
        join_all(async.spawn_on_each_worker(() => { with (var c = count.lock()) { var seen = c.n; async.yield_now(); c.n = seen + 1; } }));
    });
    with (var c = count.lock()) { expect_equal(c.n, 2); }
}

[Test]
a_cancel_reaches_another_worker() {
    var never = async.Channel<int>();
    async.run(() => {
        var task = async.spawn<void>(() => { expect_equal(never.receive().error().message, "the task was cancelled"); });
        task.cancel();
        expect_true(task.join().is_err());
    });
}

# outcomes: true true
[Test]
cancelling_a_finished_spawn_fails_later_joins() {
    alone(() => {
        var task = async.spawn<int>(() => 1);
        print(task.join().is_ok());
        task.cancel();
        print(task.join().is_err());
    });
}

# outcomes: true after
[Test]
an_unstarted_spawn_runs_cancelled_at_shutdown() {
    alone(() => { async.spawn<void>(() => { print(async.is_cancelled()); }); });
    print("after");
}

[Shared]
struct Token {
    const name: int;

    construct(name: int) { this.name = name; }

    destruct { print(name); }
}

# outcomes: 1 joined 2 after
[Test]
a_job_releases_its_captures_and_the_task_its_result() {
    alone(() => {
        var task = start_with(Token(1));
        task.join();
        print("joined");
    });
    print("after");
}

start_with(token: Token): async.Task<Token> { return async.spawn<Token>(() => Token(token.name + 1)); }

# outcomes: 5 true
[Test]
a_blocking_call_frees_its_worker_and_runs_to_the_end() {
    alone(() => {
        var gate = async.Latch(1);
        var task = go(() => {
            with (var limit = async.timeout(1)) { print(async.run_blocking<int>(() => { gate.wait(); return 5; })); }
            print(async.is_cancelled());
        });
        async.yield_now();
        task.cancel();
        gate.count_down();
    });
}

# bugs: deadlock
# says: the blocking pool is exhausted: async blocking waits for ever in gate.wait()
[Test]
the_pool_runs_out() {
    var gate = async.Latch(1);
    async.run_with(async.RuntimeOptions().workers(1).blocking_threads(1), () => {
        join_all([go(() => { async.run_blocking<void>(() => { gate.wait(); }); }), go(() => { async.run_blocking<void>(() => { gate.count_down(); }); })]);
    });
}

# outcomes: 1 2 3
[Test]
calls_past_the_limit_queue_in_order() {
    async.run_with(async.RuntimeOptions().workers(1).blocking_threads(1), () => {
        for (var i in 1..4) { go(() => { async.run_blocking<void>(() => { print(i); }); }); }
    });
}

# bugs: deadlock
[Test]
a_blocking_body_is_another_holder() {
    var mutex = async.Mutex<Count>(Count());
    alone(() => { with (var c = mutex.lock()) { async.run_blocking<void>(() => { with (var again = mutex.lock()) {} }); } });
}

# bugs: deadlock
# says: a blocking call holds a worker: main/task#1 waits in helper.join(), so main/task#2 cannot run
[Test]
joining_a_thread_holds_the_worker() {
    var values = async.Channel<int>();
    alone(() => {
        var helper = async.Thread.spawn(() => { values.receive(); });
        go(() => { values.send(1); });
        helper.join();
    });
}

[Test]
a_thread_that_waits_lets_a_parked_task_lock() {
    var mutex = async.Mutex<Count>(Count());
    var changed = mutex.condition();
    var waiter = async.Thread.spawn(() => { with (var c = mutex.lock()) { while (c.n == 0) { changed.wait(); } } });
    alone(() => { with (var c = mutex.lock()) { c.n = 1; changed.notify_one(); } });
    waiter.join();
}

[Test]
notify_one_wakes_a_thread_and_a_task() {
    var mutex = async.Mutex<Count>(Count());
    var changed = mutex.condition();
    var wait: async.ThreadBody = () => { with (var c = mutex.lock()) { changed.wait_while((c: Count) => c.n == 0); } };
    var thread = async.Thread.spawn(wait);
    alone(() => {
        go(wait);
        async.yield_now();
        with (var c = mutex.lock()) { c.n = 1; changed.notify_one(); }
    });
    thread.join();
}

[Test]
a_timeout_that_races_a_wake_loses_no_value() {
    var values = async.Channel<int>();
    var sender = async.Thread.spawn(() => { values.send(1); });
    alone(() => {
        var stayer = go(() => { values.receive(); });
        if (values.receive_for(5).is_ok()) { values.send(2); }
        stayer.join();
    });
    sender.join();
}

[Test]
threads_and_tasks_share_counters_and_an_rwlock() {
    var barrier = async.Barrier(2);
    var permits = async.Semaphore(0);
    var lock = async.RwLock<int>(0);
    var thread = async.Thread.spawn(() => { barrier.wait(); lock.replace(1); permits.release(); });
    alone(() => {
        barrier.wait();
        with (var early = lock.read()) { async.yield_now(); }
        permits.acquire();
        with (var value = lock.read()) { expect_equal(value, 1); }
    });
    thread.join();
}

[Test]
a_select_in_a_task_hears_a_thread() {
    var a = async.Channel<int>();
    var b = async.Channel<int>();
    var thread = async.Thread.spawn(() => { b.send(2); a.send(1); });
    alone(() => {
        var select = async.Select<int>();
        select.receive(a, (n: int) => n);
        select.receive(b, (n: int) => n);
        expect_equal(select.wait().value() + select.wait().value(), 3);
    });
    thread.join();
}

lock_both(outer: async.Mutex<Count>, inner: async.Mutex<Count>) {
    with (var a = outer.lock()) { async.yield_now(); with (var b = inner.lock()) {} }
}

# bugs: deadlock
# says: main/lock_both#2 and main/lock_both#3 wait for each other
[Test]
an_exit_does_not_excuse_a_cycle() {
    var a = async.Mutex<Count>(Count());
    var b = async.Mutex<Count>(Count());
    alone(() => {
        go(() => { lock_both(a, b); });
        go(() => { lock_both(b, a); });
        async.sleep(1);
        process.exit(0);
    });
}

# bugs: deadlock
# says: wait for each other
[Test]
nor_one_across_workers() {
    var a = async.Mutex<Count>(Count());
    var b = async.Mutex<Count>(Count());
    async.run(() => {
        async.spawn<void>(() => { with (var x = a.lock()) { with (var y = b.lock()) {} } });
        go(() => { with (var y = b.lock()) { with (var x = a.lock()) {} } });
        async.yield_now();
        process.exit(0);
    });
}

# bugs: deadlock
# says: wait for each other
[Test]
nor_one_through_a_thread() {
    var a = async.Mutex<Count>(Count());
    var b = async.Mutex<Count>(Count());
    alone(() => {
        async.Thread.spawn(() => { lock_both(a, b); });
        go(() => { lock_both(b, a); });
        async.sleep(1);
        process.exit(0);
    });
}

# bugs: deadlock
# says: wait for each other
[Test]
nor_one_through_a_join() {
    var a = async.Mutex<Count>(Count());
    var b = async.Mutex<Count>(Count());
    alone(() => {
        async.Thread.spawn(() => { with (var x = a.lock()) { lock_in_a_thread(b); } });
        go(() => { lock_both(b, a); });
        async.sleep(1);
        process.exit(0);
    });
}

lock_in_a_thread(mutex: async.Mutex<Count>) { async.Thread.spawn(() => { with (var c = mutex.lock()) {} }).join(); }

[Test]
an_exit_beside_a_thread_that_only_queues() {
    var a = async.Mutex<Count>(Count());
    var b = async.Mutex<Count>(Count());
    alone(() => {
        async.Thread.spawn(() => { lock_both(a, b); });
        go(() => { lock_both(a, b); });
        async.sleep(1);
        process.exit(0);
    });
}

# The wake and the job are both there when the last ready task parks.
# outcomes: woken again job, woken job again
[Test]
a_busy_look_may_fall_on_the_last_ready_turn() {
    alone(() => {
        var values = async.Channel<int>();
        var woken = go(() => { values.receive(); print("woken"); go(() => { print("again"); }); });
        async.run_blocking<void>(() => {});
        var job = async.spawn<void>(() => { print("job"); });
        async.Thread.spawn(() => { values.send(1); }).join();
        job.join();
        woken.join();
    });
}

[Test]
an_exit_beside_tasks_that_only_queue() {
    var a = async.Mutex<Count>(Count());
    var b = async.Mutex<Count>(Count());
    alone(() => {
        for (var i in 0..2) { go(() => { lock_both(a, b); }); }
        async.sleep(1);
        process.exit(0);
    });
}

# endless: true
[Test]
idle_workers_of_a_server_are_not_stuck() {
    async.run(() => {
        async.run_blocking<void>(() => {});
        while (true) { async.sleep(1000); }
    });
}

[Test] [ShouldPanic("async.spawn: not inside async.run")]
spawn_outside() { async.spawn<void>(() => {}); }

[Test] [ShouldPanic("async.spawn_on_each_worker: not inside async.run")]
spawn_on_each_worker_outside() { async.spawn_on_each_worker(() => {}); }

struct Shelf {
    var count: Count;

    construct() { count = Count(); }
}

[Test]
waiters_keep_their_references_into_the_locked_value() {
    var mutex = async.Mutex<Shelf>(Shelf());
    var changed = mutex.condition();
    var wait: async.ThreadBody = () => {
        with (var shelf = mutex.lock()) {
            var count = shelf.count;
            while (count.n == 0) { changed.wait(); }
        }
    };
    var thread = async.Thread.spawn(wait);
    alone(() => {
        go(wait);
        async.yield_now();
        with (var shelf = mutex.lock()) { shelf.count.n = 1; changed.notify_all(); }
    });
    thread.join();
}

[Test]
two_runtimes_share_a_channel() {
    var words = async.Channel<String>(1);
    var thread = async.Thread.spawn(() => { alone(() => { words.send("a"); words.send("b"); }); });
    alone(() => { expect_equal(words.receive().value() + words.receive().value(), "ab"); });
    thread.join();
}
