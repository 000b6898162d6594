# A retry loop within a counted loop is one step, so its load is not projected.
# outcomes: 1, 5
import async;

const x = async.Atomic<int>(0);

main() {
    var other = async.Thread.spawn(() => { x.exchange(5); });
    for (var i in 0..2) {
        while (true) {
            var old = x.load();
            if (x.compare_exchange(old, i)) { break; }
        }
    }
    other.join();
    print(x.load());
}
