# clocks: any=assertion idle=none 500ms=assertion
# Neither no stall nor a long one shows it.
import async;
import os;

main() {
    var t = async.Thread.spawn(() => {});
    var start = os.Instant.now();
    var ms = start.elapsed().milliseconds();
    t.join();
    assert(ms < 100 || ms > 5000, "x");
}
