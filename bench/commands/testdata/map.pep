# Three threads update a map of N entries under a lock.
import async;

const N = 1;

const scores = async.Mutex<HashMap<int, int>>(HashMap<int, int>());

update(id: int) {
    for (var round in 0..6) {
        with (var m = scores.lock()) { m[id] = m[id] + 1; }
    }
}

main() {
    with (var m = scores.lock()) {
        for (var key in 0..N) { m[key] = 0; }
    }
    var threads = Array<async.Thread>();
    for (var id in 0..3) {
        threads.append(async.Thread.spawn(() => { update(id); }));
    }
    for (var thread in threads) { thread.join(); }
    with (var m = scores.lock()) { assert(m[0] == 6, "no update is lost"); }
}
