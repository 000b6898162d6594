# The only way out of these loops is a try that sees the lock held, which fusion hides at first.
# memory: sc
# outcomes: out
import async;

struct Box { var n: int; }
const m = async.Mutex<Box>(Box());

main() {
    async.Thread.spawn(() => {
        while (true) { with (var box = m.lock()) {} }
    });
    while (true) {
        with (var box = m.try_lock()) {} else { break; }
    }
    print("out");
}
