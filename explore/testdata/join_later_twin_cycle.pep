# bugs: deadlock
# outcomes: done
# A thread holds the lock that two identical threads wait for, and joins the second.
import async;

struct Box { var n: int; }

const lock = async.Mutex<Box>(Box());

start(): async.Thread { return async.Thread.spawn(() => { with (var box = lock.lock()) { box.n++; } }); }

main(): int {
    async.Thread.spawn(() => {
        with (var box = lock.lock()) {
            start();
            start().join();
        }
    });
    print("done");
    return 0;
}
