# bugs: deadlock
# outcomes: done
# Two detached threads can wait for each other although main returns.
import async;

struct Box { var v: int; }

const a = async.Mutex<Box>(Box());
const b = async.Mutex<Box>(Box());

both(first: async.Mutex<Box>, second: async.Mutex<Box>) {
    with (var outer = first.lock()) {
        with (var inner = second.lock()) { inner.v = outer.v; }
    }
}

main(): int {
    async.Thread.spawn(() => { both(a, b); });
    async.Thread.spawn(() => { both(b, a); });
    print("done");
    return 0;
}
