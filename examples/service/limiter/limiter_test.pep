import async;
import "limiter";

run_clients(count: int, body: shared (int) => void) {
    var threads = Array<async.Thread>();
    for (var c in 0..count) { threads.append(async.Thread.spawn(() => { body(c); }, $"client-{c}")); }
    for (var t in threads) { t.join(); }
}

[Test]
never_allows_more_than_the_burst() {
    var limiter = Limiter(5);
    run_clients(6, (c: int) => {
        for (var i in 0..4) { limiter.try_acquire(c % 2 == 0 ? "shop" : "search"); }
    });
    expect_equal(limiter.allowed.read(), 10);
}

[Test]
waiters_get_the_refills() {
    var limiter = Limiter(2);
    var refiller = limiter.refill_every(100);
    run_clients(3, (c: int) => {
        for (var i in 0..2) { expect_true(limiter.acquire("shop", 30000) == Decision.Allowed); }
    });
    limiter.close();
    refiller.join();
    expect_equal(limiter.allowed.read(), 6);
}

[Test]
close_releases_the_waiters() {
    var limiter = Limiter(2);
    var closer = async.Thread.spawn(() => { limiter.close(); });
    run_clients(5, (c: int) => {
        for (var i in 0..3) { expect_true(limiter.acquire("shop", 30000) != Decision.TimedOut); }
    });
    closer.join();
    expect_true(limiter.allowed.read() <= 2);
}
