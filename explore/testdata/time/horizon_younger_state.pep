# clocks: any=assertion idle=assertion
# The older of two states is met first, and only the younger fails.
import async;
import os;

const coin = async.Atomic<bool>(false);
main() {
    var started = os.Instant.now();
    var other = async.Thread.spawn(() => { coin.store(true); });
    if (coin.load()) {
        for (var i in 0..3) { async.Thread.sleep(10); }
    } else {
        async.Thread.sleep(100);
    }
    other.join();
    assert(started.elapsed().milliseconds() > 50, "early");
}
