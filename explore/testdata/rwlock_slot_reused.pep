# Two RwLocks that take one slot in turn guard nothing between them.
# bugs: assertion
# outcomes: 
import async;

const x = async.Atomic<int>(0);
const turn = async.Atomic<int>(0);
const roles = async.Atomic<int>(0);
const spare = async.Atomic<int>(0);

work() {
    var first = roles.fetch_add(1) == 0;
    while (!first && turn.compare_exchange(0, 0)) {}
    var own = async.RwLock<int>(0);
    with (var box = own.write()) {
        (first ? spare : roles).fetch_or(0);
        if (first) { x.store(1); } else { assert(x.load() == 1, "stale"); }
    }
    if (first) { turn.store(1); }
}

main(): int {
    var threads = Array<async.Thread>();
    for (var i in 0..2) { threads.append(async.Thread.spawn(() => { work(); })); }
    for (var thread in threads) { thread.join(); }
    return 0;
}
