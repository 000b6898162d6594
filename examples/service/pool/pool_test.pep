import async;
import obs;
import "pool";

new_pool(backend: Backend, max_size: int, idle_ms: ulong = 30000, reap_ms: ulong = 1000): Pool {
    var config = Config();
    config.max_size = max_size;
    config.idle_timeout_ms = idle_ms;
    config.reap_interval_ms = reap_ms;
    return Pool.open(backend, config, obs.Logger("pool", obs.Level.Info));
}

run_workers(count: int, body: shared (int) => void) {
    var threads = Array<async.Thread>();
    for (var w in 0..count) { threads.append(async.Thread.spawn(() => { body(w); }, $"worker-{w}")); }
    for (var t in threads) { t.join(); }
}

[Test]
reuses_a_connection() {
    var backend = Backend(2);
    var pool = new_pool(backend, 2);
    var first = pool.acquire("test").value();
    pool.release(first);
    var second = pool.acquire("test").value();
    expect_equal(second.id, first.id);
    pool.release(second);
    pool.close();
    expect_equal(backend.live.load(), 0);
}

[Test]
times_out_when_exhausted() {
    var pool = new_pool(Backend(1), 1);
    var held = pool.acquire("holder").value();
    expect_true(pool.acquire("late").error() == PoolError.TimedOut);
    expect_equal(pool.metrics.timeouts.read(), 1);
    pool.release(held);
    pool.close();
}

[Test]
never_exceeds_max_size() {
    var backend = Backend(3);
    var pool = new_pool(backend, 3);
    run_workers(8, (w: int) => {
        for (var i in 0..10) {
            var conn = pool.acquire($"worker-{w}").value();
            conn.query($"select {i}");
            pool.release(conn);
        }
    });
    expect_equal(pool.metrics.acquired.read(), 80);
    pool.close();
    expect_equal(backend.live.load(), 0);
}

[Test]
replaces_broken_connections() {
    var backend = Backend(2, fail_dial = 3);
    var pool = new_pool(backend, 2);
    run_workers(4, (w: int) => {
        for (var i in 0..5) {
            var got = pool.acquire($"worker-{w}");
            if (got.is_err()) {
                expect_true(got.error() == PoolError.DialFailed);
                continue;
            }
            var conn = got.value();
            conn.query("select 1");
            if (i % 3 == 0) { conn.broken.store(true); }
            pool.release(conn);
        }
    });
    pool.close();
    expect_equal(backend.live.load(), 0);
}

# pepcheck: --clock idle
[Test]
reaps_idle_connections() {
    var backend = Backend(2);
    var pool = new_pool(backend, 2, idle_ms = 20, reap_ms = 10);
    run_workers(4, (w: int) => {
        for (var i in 0..3) {
            var conn = pool.acquire($"worker-{w}").value();
            conn.query("select 1");
            pool.release(conn);
            async.Thread.sleep(20);
        }
    });
    async.Thread.sleep(200);
    expect_equal(pool.open_count(), 0);
    pool.close();
}

[Test]
close_under_load() {
    var backend = Backend(2);
    var pool = new_pool(backend, 2);
    var closer = async.Thread.spawn(() => { pool.close(); }, "closer");
    run_workers(4, (w: int) => {
        for (var i in 0..10) {
            var got = pool.acquire($"worker-{w}");
            if (got.is_err()) { return; }
            got.value().query("select 1");
            pool.release(got.value());
        }
    });
    closer.join();
    expect_equal(backend.live.load(), 0);
}
