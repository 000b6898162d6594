# A task misses its wakeup, in either kind of timed wait.
import async;

struct State { var ready: bool = false; var other: int = 0; }
const state = async.Mutex<State>(State());
const changed = state.condition();

main() {
    async.run(() => {
        var patient = async.Task<void>.spawn_local(() => {
            with (var s = state.lock()) { changed.wait_while_for(5000, (v: State): bool => !v.ready); } # warning: missed-wakeup
        });
        var looping = async.Task<void>.spawn_local(() => {
            with (var s = state.lock()) {
                while (!s.ready) {
                    if (!changed.wait_for(7000)) { break; } # warning: missed-wakeup
                }
            }
        });
        async.sleep(10);
        with (var s = state.lock()) { s.ready = true; }
        patient.join();
        looping.join();
    });
}
