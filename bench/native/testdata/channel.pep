# Arguments: pairs of a sender and a receiver, and values for each.
# With no pairs, one thread sends each value and receives it.
import async;

const values = async.Channel<long>(64);
const total = async.Atomic<long>(0);

transfer(rounds: int, sends: bool, receives: bool): async.Thread {
    return async.Thread.spawn(() => {
        var sum: long = 0;
        for (var i in 0..rounds) {
            if (sends) { values.send(i); }
            if (receives) { sum += values.receive().value(); }
        }
        total.fetch_add(sum);
    });
}

main(args: String[]): int {
    var pairs = int.parse(args[1]).value();
    var rounds = int.parse(args[2]).value();
    var threads = Array<async.Thread>();
    if (pairs == 0) { threads.append(transfer(rounds, true, true)); }
    for (var i in 0..2 * pairs) { threads.append(transfer(rounds, i % 2 == 0, i % 2 == 1)); }
    for (var thread in threads) { thread.join(); }
    print(total.load());
    return 0;
}
