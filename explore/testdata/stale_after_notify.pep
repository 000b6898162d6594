# spurious: false
# outcomes: 0, 1, 2
# What main has missed stays missed while it sleeps on a condition.
import async;

struct Box { var v: int; }

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);
const lock = async.Mutex<Box>(Box());
const condition = lock.condition();

main() {
    var writer = async.Thread.spawn(() => { x.store(1); y.store(1); });
    var seen = 2;
    if (!y.compare_exchange(0, 0)) {
        with (var box = lock.lock()) {
            var waker = async.Thread.spawn(() => { with (var box = lock.lock()) { condition.notify_one(); } });
            condition.wait();
            seen = x.load();
            waker.join();
        }
    }
    writer.join();
    print(seen);
}
