# Store buffering: both threads can read 0, and stores can land in either order.
import async;

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);
const seen = async.Atomic<int>(-1);

main(): int {
    var other = async.Thread.spawn(() => {
        x.store(1);
        seen.store(y.load());
        x.store(3);
        print(y.compare_exchange(1, 5));
    });
    y.store(1);
    var mine = x.load();
    x.store(2);
    other.join();
    print($"{mine} {seen.load()} {x.load()}");
    assert(mine != 0 || seen.load() != 0, "both read the old value");
    return 0;
}
