# bugs: deadlock
# outcomes: 0, 1
# A spurious wakeup does not count as a way on, but what follows one is explored.
import async;

struct Box { var v: int; }

const box = async.Mutex<Box>(Box());
const changed = box.condition();

main(): int {
    async.Thread.spawn(() => {
        with (var b = box.lock()) {
            b.v = 1;
            changed.notify_one();
        }
    });
    with (var b = box.lock()) {
        changed.wait();
        print(b.v);
    }
    return 0;
}
