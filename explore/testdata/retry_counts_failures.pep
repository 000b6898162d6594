# A retry loop that remembers a failure is not pure.
# outcomes: false, true
import async;

const x = async.Atomic<int>(0);

main() {
    var other = async.Thread.spawn(() => { x.exchange(5); });
    var failed = false;
    while (true) {
        var old = x.load();
        if (x.compare_exchange(old, old + 1)) { break; }
        failed = true;
    }
    other.join();
    print(failed);
}
