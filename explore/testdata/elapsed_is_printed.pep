# clock: idle
# outcomes: 10, 20
# What is only printed matters when the outcomes are wanted.
import async;
import os;

const turn = async.Atomic<int>(0);

main() {
    var started = os.Instant.now();
    var other = async.Thread.spawn(() => { turn.exchange(1); });
    async.Thread.sleep(turn.exchange(1) == 0 ? 10 : 20);
    other.join();
    print(started.elapsed().milliseconds());
}
