# The looper is stopped by a timer, which a fair scheduler lets fire.
import async;

struct Key { var taken: bool; var next: int; var serving: int; }
const key = async.Mutex<Key>(Key());
const returned = key.condition();
const done = async.Atomic<bool>(false);

use_key() {
    with (var k = key.lock()) {
        while (k.taken) { returned.wait(); }
        k.taken = true;
    }
    with (var k = key.lock()) {
        k.taken = false;
        returned.notify_one();
    }
}

main() {
    var looper = async.Thread.spawn(() => { while (!done.load()) { use_key(); } });
    var user = async.Thread.spawn(() => { use_key(); });
    async.Thread.sleep(100);
    done.store(true);
    user.join();
    looper.join();
}
