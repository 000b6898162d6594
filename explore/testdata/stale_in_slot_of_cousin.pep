# The children of two twins take one slot in turn, and nothing orders them.
# clock: idle
# outcomes: 0 0, 0 1
import async;

const x = async.Atomic<int>(0);
const turn = async.Atomic<int>(0);

child() {
    print(x.load());
    x.store(1);
}

parent() {
    async.Thread.sleep(10 + 10 * turn.fetch_add(1));
    async.Thread.spawn(child).join();
}

main() {
    var threads = Array<async.Thread>();
    for (var i in 0..2) { threads.append(async.Thread.spawn(parent)); }
    for (var thread in threads) { thread.join(); }
}
