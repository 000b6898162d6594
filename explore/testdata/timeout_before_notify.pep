# A wait can time out while its lock is held, between a reading of the clock and the notify.
# outcomes: false/1, false/2, true/1, true/2
import async;
import os;

struct Box { var n: int; }
const m = async.Mutex<Box>(Box());
const c = m.condition();

main() {
    var started = os.Instant.now();
    var timed_out = false;
    var notifier: async.Thread;
    with (var box = m.lock()) {
        notifier = async.Thread.spawn(() => {
            with (var same = m.lock()) {
                same.n = started.elapsed().milliseconds() < 5 ? 1 : 2;
                c.notify_one();
            }
        });
        timed_out = !c.wait_for(5);
    }
    notifier.join();
    with (var box = m.lock()) { print($"{timed_out}/{box.n}"); }
}
