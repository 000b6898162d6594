# bugs: assertion
# outcomes: done
# Each of two identical threads uses x under a lock of its own. The locks never
# exist together, but a failed compare_exchange acquires nothing.
import async;

struct Box { var n: int; }

const x = async.Atomic<int>(0);
const turn = async.Atomic<int>(0);
const roles = async.Atomic<int>(0);
const spare = async.Atomic<int>(0);

work() {
    var first = roles.fetch_add(1) == 0;
    while (!first && turn.compare_exchange(0, 0)) {}
    var own = async.Mutex<Box>(Box());
    with (var box = own.lock()) {
        (first ? spare : roles).fetch_or(0);
        if (first) { x.store(1); } else { assert(x.load() == 1, "stale"); }
    }
    if (first) { turn.store(1); }
}

main(): int {
    var threads = Array<async.Thread>();
    for (var i in 0..2) { threads.append(async.Thread.spawn(() => { work(); })); }
    for (var thread in threads) { thread.join(); }
    print("done");
    return 0;
}
