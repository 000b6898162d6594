# A wait in no loop has no condition, and a deadline that passes is none either.
# clock: idle
import os;
import async;

struct State { var ready: bool = false; var other: int = 0; }
const state = async.Mutex<State>(State());
const changed = state.condition();

main() {
    var other = async.Thread.spawn(() => {
        for (var n in 0..9) {
            async.Thread.sleep(30);
            with (var s = state.lock()) { s.other += 1; }
        }
    });
    with (var s = state.lock()) { changed.wait_for(50); }
    var started = os.Instant.now();
    with (var s = state.lock()) {
        while (!s.ready && started.elapsed().milliseconds() < 120) { changed.wait_for(100); }
    }
    other.join();
}
