# N identical threads add to a count under a lock.
import async;

const N = 1;

struct Count { var n: int; }

const count = async.Mutex<Count>(Count());

add() {
    with (var c = count.lock()) { c.n += 1; }
}

main() {
    var threads = Array<async.Thread>();
    for (var i in 0..N) {
        threads.append(async.Thread.spawn(add));
    }
    for (var thread in threads) { thread.join(); }
    with (var c = count.lock()) { assert(c.n == N, "every thread has added"); }
}
