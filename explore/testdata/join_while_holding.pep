# Others can wait for a main thread that holds a lock, so it matters which of two joins it is at.
# bugs: deadlock
# outcomes: 
import async;
import process;

struct Box { var n: int; }
const m = async.Mutex<Box>(Box());

main() {
    async.Thread.spawn(() => { process.exit(0); });
    with (var box = m.lock()) {
        var quick = async.Thread.spawn(() => {});
        var locker = async.Thread.spawn(() => { with (var same = m.lock()) {} });
        quick.join();
        locker.join();
    }
}
