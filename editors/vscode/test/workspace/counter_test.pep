import async;

const hits = async.Atomic<int>(0);

count_in_two_steps() {
    var seen = hits.load();
    hits.store(seen + 1);
}

[Test]
loses_an_update() {
    var other = async.Thread.spawn(count_in_two_steps);
    count_in_two_steps();
    other.join();
    var total = hits.load();
    var expected = 2;
    assert(total == expected, "a hit was lost");
}

[Test]
counts_both() {
    var other = async.Thread.spawn(() => { hits.fetch_add(1); });
    hits.fetch_add(1);
    other.join();
    var sum = hits.load();
    if (sum > 2) {
        print("too many");
    }
    assert(sum == 2, "both are counted");
}

count_for_a_while() {
    for (var i in 0..8) {
        count_in_two_steps();
    }
}

# pepcheck: --bound 1
[Test]
counts_some() {
    var threads = async.Thread[]();
    for (var i in 0..4) {
        threads.append(async.Thread.spawn(count_for_a_while));
    }
    for (var thread in threads) {
        thread.join();
    }
    assert(hits.load() > 0, "something is counted");
}
