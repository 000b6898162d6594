# bugs: livelock
# outcomes: woken
# Main spins for a thread that only a spurious wakeup would let go on.
import async;

struct Box { var v: int; }

const box = async.Mutex<Box>(Box());
const never = box.condition();
const done = async.Atomic<bool>(false);

main(): int {
    async.Thread.spawn(() => {
        with (var b = box.lock()) { never.wait(); }
        done.store(true);
    });
    while (!done.load()) {}
    print("woken");
    return 0;
}
