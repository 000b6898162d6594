# clocks: any=assertion idle=none
# An hour is too short.
import async;
import os;

main() {
    var t = async.Thread.spawn(() => {});
    var start = os.Instant.now();
    var ms = start.elapsed().milliseconds();
    t.join();
    assert(ms < 7200000, "x");
}
