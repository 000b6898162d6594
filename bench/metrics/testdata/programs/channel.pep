# The workload of the same name in bench/peers.
const K = 7;
const queue = async.Channel<int>(2);
const total = async.Atomic<int>(0);

produce(worker: int) {
    for (var i in 1..K + 1) {
        var began = begin();
        assert(queue.send(i), "the channel is open");
        record(worker, began, i == K);
    }
}

consume(worker: int) {
    var sum = 0;
    for (var value in queue) {
        var began = begin();
        sum += value;
        record(worker, began, value % 2 == 1);
    }
    total.fetch_add(sum);
}

work() {
    var producers = Array<async.Thread>();
    var consumers = Array<async.Thread>();
    for (var w in 0..3) { producers.append(async.Thread.spawn(() => { produce(NAME); })); }
    for (var w in 0..3) { consumers.append(async.Thread.spawn(() => { consume(NAME); })); }
    for (var t in producers) { t.join(); }
    queue.close();
    for (var t in consumers) { t.join(); }
    assert(2 * total.load() == 3 * K * (K + 1), "every value arrived once");
}
