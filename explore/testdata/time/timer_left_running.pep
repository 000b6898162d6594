# clocks: idle=assertion
# While main ticks, nothing changes but the time that is left of the other's sleep.
import async;
import os;

const stop = async.Atomic<bool>(false);

main() {
    os.Instant.now();
    var sleeper = async.Thread.spawn(() => {
        async.Thread.sleep(9500);
        assert(false, "the sleep ended");
    });
    while (!stop.load()) { async.Thread.sleep(1000); }
    sleeper.join();
}
