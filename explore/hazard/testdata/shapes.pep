# A test whose name starts with quiet_ gets no warning. Any other gets those marked with its name.
import async;

together(first: async.ThreadBody, second: async.ThreadBody) {
    var other = async.Thread.spawn(first);
    second();
    other.join();
}

# Objects in an Atomic.

[Shared]
struct Config {
    const port: int;
    const older: Config;
    construct(port: int, older: Config = __default<Config>()) { this.port = port; this.older = older; }
}

[Shared]
struct Lease { destruct {} }

[Test]
replaced_during_load() {
    var current = async.Atomic<Config>(Config(1));
    together(() => { current.store(Config(2)); }, () => {
        expect_true(current.load().port > 0); # replaced_during_load: "freed memory"
    });
}

[Test]
counted_and_exchanged() {
    var current = async.Atomic<Lease>(Lease());
    together(() => { current.store(Lease()); }, () => {
        current.exchange(Lease()); # counted_and_exchanged: "freed memory"
    });
}

pop(top: async.Atomic<Config>) {
    var head = top.load(); # popped_during_load: "freed memory"
    top.compare_exchange(head, head.older);
}

[Test]
popped_during_load() {
    var top = async.Atomic<Config>(Config(3, Config(2, Config(1))));
    together(() => { pop(top); }, () => { pop(top); });
}

[Test]
replaced_late_by_a_task() {
    var current = async.Atomic<Config>(Config(1));
    var ticks = async.Channel<int>();
    async.run(() => {
        var reloader = async.spawn(() => {
            for (var tick in ticks) {
                if (tick == 3) { current.store(Config(2)); }
            }
        });
        for (var tick in 0..4) {
            ticks.send(tick);
            expect_true(current.load().port > 0); # replaced_late_by_a_task: "freed memory"
        }
        ticks.close();
        reloader.join();
    });
}

[Test]
quiet_published_once() {
    var current = async.Atomic<Config>();
    together(() => { current.store(Config(2)); }, () => { current.load(); });
}

[Test]
quiet_replaced_after_the_join() {
    var current = async.Atomic<Config>(Config(1));
    together(() => { current.load(); }, () => { current.load(); });
    current.store(Config(2));
}

[Test]
quiet_replaced_under_a_lock() {
    var current = async.Atomic<Config>(Config(1));
    var turn = async.Semaphore(1);
    together(() => { with (turn.permit()) { current.store(Config(2)); } }, () => { with (turn.permit()) { current.load(); } });
}

[Test]
quiet_kept_by_a_variable() {
    var first = Config(1);
    var current = async.Atomic<Config>(first);
    together(() => { current.store(Config(2)); }, () => { current.load(); });
}

[Test]
quiet_kept_by_its_successor() {
    var top = async.Atomic<Config>(Config(1));
    var push: async.ThreadBody = () => {
        var head = top.load();
        top.compare_exchange(head, Config(2, head));
    };
    together(push, push);
}

# Values that a channel refuses.

[Shared]
struct Item {
    const home: async.Channel<Item>;
    construct(home: async.Channel<Item>) { this.home = home; }
    destruct {
        expect_true(home.count < 2); # refused_in_a_thread: "still holds"
    }
}

[Shared]
struct Ticket {
    const home: async.Channel<Ticket>;
    construct(home: async.Channel<Ticket>) { this.home = home; }
    destruct {
        home.close(); # refused_in_a_task: "still holds"
    }
}

[Test]
refused_in_a_thread() {
    var pool = async.Channel<Item>();
    pool.close();
    pool.try_send(Item(pool));
}

[Test]
refused_in_a_task() {
    var pool = async.Channel<Ticket>();
    pool.close();
    async.run(() => { pool.send(Ticket(pool)); });
}

[Test]
quiet_refused_by_another_channel() {
    var pool = async.Channel<Item>();
    pool.close();
    pool.send(Item(async.Channel<Item>()));
}

[Test]
quiet_refused_but_kept() {
    var pool = async.Channel<Item>();
    pool.close();
    var item = Item(pool);
    pool.send(item);
}

[Test]
quiet_refused_for_want_of_room() {
    var pool = async.Channel<Item>(1);
    pool.send(Item(pool));
    pool.try_send(Item(pool));
    pool.receive();
}

# Time limits.

const FOREVER: ulong = 18446744073709551615;

[Test]
endless_limits() {
    var jobs = async.Channel<int>();
    jobs.close();
    jobs.receive_for(FOREVER - 5); # endless_limits: "overflows"
    var select = async.Select<int>();
    select.receive(jobs, (n: int): int => n);
    select.wait_for(FOREVER); # endless_limits: "overflows"
    jobs.receive_for(FOREVER); # pepcheck: ignore runtime-hazard
    async.run(() => {
        with (async.timeout(FOREVER)) {} # endless_limits: "overflows"
        async.sleep(FOREVER); # endless_limits: "overflows"
    });
}

[Test]
quiet_long_limits() {
    var jobs = async.Channel<int>();
    jobs.close();
    jobs.receive_for(FOREVER / 2);
    async.Thread.sleep(FOREVER);
    if (!jobs.is_closed()) { jobs.receive_for(FOREVER); }
}

# Threads and tasks on one lock.

struct Flag { var raised: bool; }

[Test]
thread_waits_for_a_task() {
    var flag = async.Mutex<Flag>(Flag());
    var changed = flag.condition();
    together(() => {
        with (var f = flag.lock()) {
            while (!f.raised) { changed.wait(); } # thread_waits_for_a_task: "without waking"
        }
    }, () => {
        async.run(() => {
            with (var f = flag.lock()) { f.raised = true; }
            changed.notify_one();
        });
    });
}

[Test]
quiet_task_waits_for_a_thread() {
    var flag = async.Mutex<Flag>(Flag());
    var changed = flag.condition();
    together(() => {
        with (var f = flag.lock()) { f.raised = true; }
        changed.notify_one();
    }, () => {
        async.run(() => {
            with (var f = flag.lock()) {
                while (!f.raised) { changed.wait(); }
            }
        });
    });
}

[Test]
thread_waits_at_a_latch() {
    var ready = async.Latch(1);
    together(() => {
        ready.wait(); # thread_waits_at_a_latch: "leave that task parked"
    }, () => { async.run(() => { ready.count_down(); }); });
}

[Test]
thread_waits_for_a_permit() {
    var permits = async.Semaphore(0);
    async.run(() => {
        async.Task<void>.spawn_local(() => { permits.release(); });
        async.run_blocking(() => {
            permits.acquire(); # thread_waits_for_a_permit: "leave that task parked"
        });
    });
}

[Test]
thread_waits_at_a_barrier() {
    var meeting = async.Barrier(2);
    together(() => {
        meeting.wait(); # thread_waits_at_a_barrier: "leave that task parked"
    }, () => { async.run(() => { meeting.wait(); }); });
}

[Test]
thread_waits_for_an_rwlock() {
    var table = async.RwLock<int>(0);
    together(() => {
        with (table.read()) {} # thread_waits_for_an_rwlock: "leave that task parked"
        with (table.write()) {} # thread_waits_for_an_rwlock: "leave that task parked"
    }, () => { async.run(() => { with (table.write()) {} }); });
}

[Test]
quiet_task_waits_at_a_latch() {
    var ready = async.Latch(1);
    together(() => { ready.count_down(); }, () => { async.run(() => { ready.wait(); }); });
}

[Test]
quiet_thread_never_has_to_wait() {
    var permits = async.Semaphore(2);
    var table = async.RwLock<int>(0);
    var use: async.ThreadBody = () => { with (permits.permit()) { with (table.read()) {} } };
    together(use, () => { async.run(use); });
}

[Test]
quiet_latch_between_workers() {
    var ready = async.Latch(1);
    async.run(() => {
        async.spawn(() => { ready.count_down(); });
        ready.wait();
    });
}

[Test]
panics_in_a_parked_body() {
    var once = async.Once();
    async.run(() => {
        async.Task<void>.spawn_local(() => {
            once.call(() => {}); # panics_in_a_parked_body: "nested call"
        });
        once.call(() => { async.yield_now(); });
    });
}

# Selects that share a channel.

choose(first: async.Channel<int>, second: async.Channel<int>): Result<int> {
    var select = async.Select<int>();
    select.receive(first, (n: int): int => n);
    select.receive(second, (n: int): int => n);
    return select.wait(); # select_before_a_select: "asleep"
}

[Test]
select_before_a_select() {
    var (stop, work, never) = (async.Channel<int>(), async.Channel<int>(), async.Channel<int>());
    var second = async.Thread.spawn(() => { choose(work, never); });
    together(() => { if (choose(stop, work).value() == 1) { work.send(1); } }, () => {
        work.send(1);
        stop.send(0);
    });
    second.join();
}

[Test]
select_before_a_task() {
    var (stop, work) = (async.Channel<int>(), async.Channel<int>());
    async.run(() => {
        async.Task<void>.spawn_local(() => {
            var select = async.Select<int>();
            select.receive(stop, (n: int): int => n);
            select.receive(work, (n: int): int => n);
            select.wait(); # select_before_a_task: "asleep"
        });
        var worker = async.Task<void>.spawn_local(() => { work.receive(); });
        async.yield_now();
        work.send(1);
        stop.send(0);
        worker.join();
    });
}

[Test]
quiet_select_behind_a_task() {
    var (stop, work) = (async.Channel<int>(), async.Channel<int>());
    async.run(() => {
        var worker = async.Task<void>.spawn_local(() => { work.receive(); });
        async.Task<void>.spawn_local(() => { choose(stop, work); });
        async.yield_now();
        work.send(1);
        stop.send(0);
        worker.join();
    });
}

[Test]
quiet_select_beside_a_thread() {
    var (stop, work) = (async.Channel<int>(), async.Channel<int>());
    var second = async.Thread.spawn(() => { work.receive(); });
    together(() => { if (choose(stop, work).value() == 1) { work.send(1); } }, () => {
        work.send(1);
        stop.send(0);
    });
    second.join();
}

[Test]
quiet_selects_with_the_same_arms() {
    var (stop, work) = (async.Channel<int>(), async.Channel<int>());
    var second = async.Thread.spawn(() => { choose(stop, work); });
    together(() => { choose(stop, work); }, () => {
        work.send(1);
        stop.send(0);
    });
    second.join();
}
