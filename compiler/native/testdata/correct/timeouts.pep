# Waits that nobody ends run out, and take at least their time.
import async;
import os;

struct Nothing {}

const idle = async.Mutex<Nothing>(Nothing());
const never = idle.condition();
const silent = async.Channel<int>();

main(): int {
    var start = os.Instant.now();
    var sleeper = async.Thread.spawn(() => { async.Thread.sleep(3); });
    assert(silent.receive_for(2) is Err, "nothing was sent");
    with (var n = idle.lock()) {
        assert(!never.wait_while_for(2, (n: Nothing): bool => true), "nobody notified");
    }
    var select = async.Select<int>();
    select.receive(silent, (n: int): int => n);
    assert(select.wait_for(1) is Err, "still nothing");
    sleeper.join();
    assert(start.elapsed().milliseconds() >= 5, "the limits add up");
    return 0;
}
