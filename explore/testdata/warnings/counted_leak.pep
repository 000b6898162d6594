# The proof by abstraction must not lose a warning, nor be lost to one.
import async;

main() {
    var idle = async.Channel<int>();
    async.Thread.spawn(() => { idle.receive(); }); # warning: left-waiting
    var threads = Array<async.Thread>();
    var total = async.Mutex<Total>(Total());
    for (var n in 0..5) {
        threads.append(async.Thread.spawn(() => {
            for (var pass in 0..100) { with (var t = total.lock()) { t.sum += 1; } }
        }));
    }
    for (var thread in threads) { thread.join(); }
    with (var t = total.lock()) { expect_equal(t.sum, 500); }
}

struct Total { var sum: int; }
