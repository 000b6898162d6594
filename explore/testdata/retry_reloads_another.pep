# A retry loop that loads another atomic after a failure is not pure.
# memory: sc
# bugs: livelock
# outcomes: done
import async;

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);

main() {
    var other = async.Thread.spawn(() => { x.exchange(5); });
    var old = x.load();
    while (!x.compare_exchange(old, old + 1)) { old = y.load(); }
    other.join();
    print("done");
}
