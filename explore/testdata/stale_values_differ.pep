# clock: idle
# outcomes: 0, 1, 2, 3
# Two states differ only in a write that has been replaced.
import async;
import random;

const x = async.Atomic<int>(0);

main() {
    var other = async.Thread.spawn(() => { x.store(random.next_int(1..3)); x.store(3); });
    async.Thread.sleep(10);
    print(x.load());
    other.join();
}
