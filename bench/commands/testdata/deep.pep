# Two threads count under a lock from N calls deep.
import async;

const N = 1;

struct Count { var n: int; }

const count = async.Mutex<Count>(Count());

descend(depth: int): int {
    if (depth > 0) {
        return descend(depth - 1) + 1;
    }
    for (var i in 0..40) {
        with (var c = count.lock()) { c.n += 1; }
    }
    return 0;
}

main() {
    var a = async.Thread.spawn(() => { descend(N); });
    var b = async.Thread.spawn(() => { descend(N - 1); });
    a.join();
    b.join();
}
