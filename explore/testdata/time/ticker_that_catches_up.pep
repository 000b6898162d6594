# clocks: any=none idle=none 500ms=none
# The next time is moved on and kept even when it is past, which must leave the states finite.
import async;
import os;
const stop = async.Atomic<bool>(false);
main() {
    var t = async.Thread.spawn(() => {
        var next = os.Instant.now();
        while (!stop.load()) {
            next = next + os.Duration.from_milliseconds(100);
            var now = os.Instant.now();
            if (next > now) { async.Thread.sleep((next - now).milliseconds()); }
        }
    });
    async.Thread.sleep(250); stop.store(true); t.join();
}
