# A task on one worker is overtaken by a thread.
import async;

struct Key { var taken: bool; var next: int; var serving: int; }
const key = async.Mutex<Key>(Key());
const returned = key.condition();
const done = async.Atomic<bool>(false);

use_key() {
    with (var k = key.lock()) {
        returned.wait_while((v: Key): bool => v.taken); # warning: starvation
        k.taken = true;
    }
    with (var k = key.lock()) {
        k.taken = false;
        returned.notify_one();
    }
}

main() {
    var looper = async.Thread.spawn(() => { while (!done.load()) { use_key(); } });
    async.run(() => { use_key(); });
    done.store(true);
    looper.join();
}
