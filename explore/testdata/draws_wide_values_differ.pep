# Wide values never collide, within a thread or between two, yet have every small remainder.
# outcomes: 0, 1, 2, 3
import async;
import random;

const other = async.Atomic<ulong>(0);

main() {
    var thread = async.Thread.spawn(() => { other.store(random.next_ulong()); });
    var first = random.next_ulong();
    var second = random.secure_ulong();
    thread.join();
    assert(first != second && first != other.load(), "a collision");
    print(first % 4);
}
