# A source feeds K items to N workers, which pass them on to the main thread.
# That takes half of them and cancels; every send is in a select with the cancel.
import async;

const N = 2;
const K = 4;

enum Sending { Sent, Cancelled }

const items = async.Channel<int>(2);
const results = async.Channel<int>(2);
const cancel = async.Channel<bool>();

offer(channel: async.Channel<int>, value: int): bool {
    var select = async.Select<Sending>();
    select.send(channel, value, (): Sending => Sending.Sent);
    select.receive(cancel, (unused: bool): Sending => Sending.Cancelled);
    return select.wait().value() == Sending.Sent;
}

source() {
    var item = 1;
    while (item <= K && offer(items, item)) {
        item = item + 1;
    }
    items.close();
}

work() {
    for (var item in items) {
        if (!offer(results, 2 * item)) {
            return;
        }
    }
}

main(): int {
    var threads = [async.Thread.spawn(source)];
    for (var i in 0..N) {
        threads.append(async.Thread.spawn(work));
    }
    var sum = 0;
    for (var i in 0..K / 2) {
        sum += results.receive().value();
    }
    assert(sum >= K / 2 * (K / 2 + 1), "no result came twice");
    for (var i in 0..>N) {
        cancel.send(true);
    }
    for (var thread in threads) {
        thread.join();
    }
    return 0;
}
