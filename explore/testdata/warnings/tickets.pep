# Tickets serve waiters in turn, and contention for the lock itself is no starvation.
import async;

struct Key { var taken: bool; var next: int; var serving: int; }
const key = async.Mutex<Key>(Key());
const returned = key.condition();
const done = async.Atomic<bool>(false);

use_key() {
    with (var k = key.lock()) {
        var ticket = k.next;
        k.next = (k.next + 1) % 3;
        while (k.serving != ticket) { returned.wait(); }
    }
    with (var k = key.lock()) {
        k.serving = (k.serving + 1) % 3;
        returned.notify_all();
    }
}

main() {
    var looper = async.Thread.spawn(() => { while (!done.load()) { use_key(); } });
    use_key();
    done.store(true);
    looper.join();
}
