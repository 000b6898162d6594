import async;

[Test]
counts_twice() {
    var n = async.Atomic<int>(0);
    var other = async.Thread.spawn(() => { n.store(n.load() + 1); });
    n.store(n.load() + 1);
    other.join();
    expect_equal(n.load(), 2);
}

[Test]
adds_twice() {
    var n = async.Atomic<int>(0);
    var other = async.Thread.spawn(() => { n.fetch_add(1); });
    n.fetch_add(1);
    other.join();
    expect_equal(n.load(), 2);
}
