# Time passes after main has returned, although this clock has no stalls.
# clock: idle
import async;
import os;

const stop = async.Channel<bool>(1);
const rung = async.Atomic<bool>(false);

main() {
    async.Thread.spawn(() => { # warning: left-waiting
        while (!stop.is_closed()) { stop.receive_for(1000); }
    });
    async.Thread.spawn(() => {
        async.Thread.sleep(2000);
        stop.receive(); # warning: left-waiting
    });
    async.Thread.spawn(() => {
        var started = os.Instant.now();
        while (started.elapsed().milliseconds() < 3000) { async.Thread.sleep(1000); }
        rung.store(true);
    });
    async.Thread.spawn(() => { while (!rung.load()) {} });
}
