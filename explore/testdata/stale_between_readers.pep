# outcomes: 0 0, 0 1, 1 0, 1 1
# Readers that overlap pass each other nothing, although those that take turns do.
import async;

const lock = async.RwLock<int>(0);
const left = async.Atomic<int>(0);
const right = async.Atomic<int>(0);
const seen = async.Atomic<int>(0);

raise_and_look(mine: async.Atomic<int>, other: async.Atomic<int>): int {
    mine.store(1);
    with (var value = lock.read()) {}
    return other.load();
}

main(): int {
    var thread = async.Thread.spawn(() => { seen.store(raise_and_look(left, right)); });
    var mine = raise_and_look(right, left);
    thread.join();
    print($"{mine} {seen.load()}");
    return 0;
}
