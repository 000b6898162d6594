# outcomes: 0, 1, 2
# A store, unlike an update, does not pass on the view of the write before it.
import async;

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);

main() {
    var first = async.Thread.spawn(() => { x.store(1); y.store(1); });
    var second = async.Thread.spawn(() => { if (!y.compare_exchange(0, 0)) { y.store(2); } });
    var seen = y.load() == 2 ? x.load() : 2;
    first.join();
    second.join();
    print(seen);
}
