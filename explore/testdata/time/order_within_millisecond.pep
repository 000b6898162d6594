# clocks: idle=assertion
# The two orders of the readings lead to states that differ by nanoseconds. Either may come first.
import async;
import os;

struct Stamps { var mine: os.Instant; var theirs: os.Instant; }

const stamps = async.Mutex<Stamps>(Stamps());

main() {
    var other = async.Thread.spawn(() => { with (var s = stamps.lock()) { s.theirs = os.Instant.now(); } });
    with (var s = stamps.lock()) { s.mine = os.Instant.now(); }
    other.join();
    async.Thread.sleep(1);
    with (var s = stamps.lock()) { assert(s.mine < s.theirs, "the other was first"); }
}
