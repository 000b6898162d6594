# outcomes: 0, 1
# The sleep makes the program not robust. Each other load has the newest write passed to it in another way.
# clock: idle
import async;

struct Box { var stored: bool; }

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);
const z = async.Atomic<int>(0);
const turn = async.Atomic<int>(0);
const lock = async.Mutex<Box>(Box());

main() {
    var laggard = async.Thread.spawn(() => {
        async.Thread.sleep(10);
        print(x.load());
        with (var box = lock.lock()) { assert(y.load() == 1, "by the lock"); }
        turn.fetch_add(1);
        assert(z.load() == 1, "by an update");
    });
    x.store(1);
    var threads = [
        async.Thread.spawn(() => { assert(x.load() == 1, "by the spawn"); }),
        async.Thread.spawn(() => { with (var box = lock.lock()) { y.store(1); } }),
        async.Thread.spawn(() => { z.store(1); turn.fetch_add(1); }),
    ];
    for (var thread in threads) { thread.join(); }
    assert(y.load() + z.load() == 2, "by the joins");
    laggard.join();
}
