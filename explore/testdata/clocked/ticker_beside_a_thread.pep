# clock: idle
# endless: true
# bugs: 1
# Stubborn sets would leave out moves of the ticker, each of which changes the time.
import async;
import os;

const y = async.Atomic<int>(0);

main() {
    async.Thread.spawn(() => {
        y.exchange(1);
        assert(y.exchange(2) == 0, "it has run");
    });
    var last = os.Instant.now();
    while (true) {
        var now = os.Instant.now();
        if (last > now) { return; }
        last = now;
    }
}
