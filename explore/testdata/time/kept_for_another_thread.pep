# clocks: any=assertion idle=none 100ms=none 500ms=assertion
# The thread that reads the clock does not look at the result.
import async;
import os;

const latencies = async.Channel<ulong>();
main() {
    var worker = async.Thread.spawn(() => {
        var started = os.Instant.now();
        latencies.send(started.elapsed().milliseconds());
    });
    assert(latencies.receive().value() < 200, "slow");
    worker.join();
}
