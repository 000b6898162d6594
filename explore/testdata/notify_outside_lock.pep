# Without the lock, another waiter can come between a store and its notify, and take that.
# memory: sc
# bugs: deadlock
# outcomes: woken
import async;

const x = async.Atomic<int>(0);
struct Box { var n: int; }
const m = async.Mutex<Box>(Box());
const c = m.condition();

main() {
    with (var box = m.lock()) {
        async.Thread.spawn(() => {
            with (var same = m.lock()) {}
            x.store(1);
            c.notify_one();
        });
        async.Thread.spawn(() => {
            while (x.load() == 0) {}
            with (var same = m.lock()) { c.wait(); }
        });
        c.wait();
    }
    print("woken");
}
