# The condition is not under the lock, so the notification can come between its test and the wait.
import async;

struct State { var ready: bool = false; var other: int = 0; }
const state = async.Mutex<State>(State());
const changed = state.condition();
const stop = async.Atomic<bool>(false);

main() {
    var flusher = async.Thread.spawn(() => {
        with (var s = state.lock()) {
            while (!stop.load()) { changed.wait_for(1000); } # warning: missed-wakeup
        }
    });
    stop.store(true);
    changed.notify_all();
    flusher.join();
}
