# clocks: any=none idle=none 500ms=none
# The ticker can make the start as old as it likes; beyond 3 s that makes no difference.
import async;
import os;

const stop = async.Channel<bool>(1);
tick_every(milliseconds: ulong): async.Thread {
    return async.Thread.spawn(() => { while (!stop.is_closed()) { stop.receive_for(milliseconds); } });
}
main() {
    var started = os.Instant.now();
    var ticker = tick_every(1000);
    async.Thread.sleep(3000);
    assert(started.elapsed().milliseconds() >= 3000, "the sleep was short");
    stop.close();
    ticker.join();
}
