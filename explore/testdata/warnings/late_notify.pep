# The notification comes long before the timeout, although nothing can run in between.
import async;

struct State { var ready: bool = false; var other: int = 0; }
const state = async.Mutex<State>(State());
const changed = state.condition();

main() {
    var setter = async.Thread.spawn(() => {
        with (var s = state.lock()) { s.ready = true; }
        async.Thread.sleep(10);
        changed.notify_one();
    });
    with (var s = state.lock()) { changed.wait_while_for(5000, (v: State): bool => !v.ready); }
    setter.join();
}
