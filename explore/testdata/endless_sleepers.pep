# endless: true
# clock: idle
# A thread whose wait ends by a timeout or a notification is not stuck.
import async;

struct Box { var v: int; }

const box = async.Mutex<Box>(Box());
const changed = box.condition();

main(): int {
    async.Thread.spawn(() => {
        while (true) {
            with (var b = box.lock()) { changed.wait(); }
        }
    });
    async.Thread.spawn(() => {
        while (true) { async.Thread.sleep(3); }
    });
    while (true) {
        async.Thread.sleep(2);
        changed.notify_one();
    }
    return 0;
}
