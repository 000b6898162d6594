# clocks: any=none idle=none 500ms=none
# The delay doubles up to a cap, until a deadline.
import async;
import os;

const up = async.Atomic<bool>(false);
main() {
    var server = async.Thread.spawn(() => {
        async.Thread.sleep(700);
        up.store(true);
    });
    var deadline = os.Instant.now() + os.Duration.from_seconds(2);
    var delay: ulong = 100;
    while (!up.load() && os.Instant.now() < deadline) {
        async.Thread.sleep(delay);
        delay = delay < 400 ? 2 * delay : delay;
    }
    server.join();
}
