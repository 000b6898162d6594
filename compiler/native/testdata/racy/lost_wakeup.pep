# A notification that comes before the wait is forgotten.
import async;

struct Nothing {}

const lock = async.Mutex<Nothing>(Nothing());
const bell = lock.condition();

main(): int {
    async.Thread.spawn(() => { bell.notify_one(); });
    async.Thread.spawn(() => {
        with (var n = lock.lock()) { print(bell.wait_for(10)); }
    });
    with (var n = lock.lock()) { bell.wait(); }
    return 0;
}
