# bugs: livelock
# The cycle can start where main has joined one thread and waits for the other.
import async;

main(): int {
    while (true) {
        var gate = async.Latch(1);
        var quick = async.Thread.spawn(() => { gate.count_down(); });
        var slow = async.Thread.spawn(() => {
            if (!gate.is_ready()) {
                for (var i in 0..8) { gate.wait(); }
            }
            for (var i in 0..3) { gate.wait(); }
        });
        quick.join();
        slow.join();
    }
    return 0;
}
