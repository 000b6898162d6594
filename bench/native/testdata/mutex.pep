# Arguments: threads, and increments for each.
import async;

struct Counter { var value: long; }

const counter = async.Mutex<Counter>(Counter());

main(args: String[]): int {
    var count = int.parse(args[1]).value();
    var rounds = int.parse(args[2]).value();
    var threads = Array<async.Thread>();
    for (var i in 0..count) {
        threads.append(async.Thread.spawn(() => {
            for (var round in 0..rounds) {
                with (var c = counter.lock()) { c.value++; }
            }
        }));
    }
    for (var thread in threads) { thread.join(); }
    with (var c = counter.lock()) { print(c.value); }
    return 0;
}
