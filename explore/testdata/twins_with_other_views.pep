# Two twins are at the same place with different views, so it matters which goes first.
# clock: idle
# outcomes: 0, 1
import async;

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);
const turn = async.Atomic<int>(0);

work() {
    if (turn.fetch_add(1) == 0) { x.store(1); }
    async.Thread.sleep(10);
    if (y.exchange(1) == 0) { print(x.load()); }
}

main() {
    var threads = Array<async.Thread>();
    for (var i in 0..2) { threads.append(async.Thread.spawn(work)); }
    for (var thread in threads) { thread.join(); }
}
