# Twins are told apart if one is dropped, although every join takes as many as there seem to be.
# clock: idle
# memory: sc
# outcomes: 0, 1
import async;

const y = async.Atomic<int>(0);
const turn = async.Atomic<int>(0);

work() {
    if (turn.fetch_add(1) == 1) {
        async.Thread.sleep(100);
        y.store(1);
    }
}

main() {
    var threads = Array<async.Thread>();
    for (var round in 0..3) {
        threads.append(async.Thread.spawn(work));
        if (round == 1) {
            async.Thread.sleep(5);
            threads.remove_at(0);
            async.Thread.sleep(5);
        }
    }
    for (var thread in threads) { thread.join(); }
    print(y.load());
}
