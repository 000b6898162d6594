# clocks: idle=assertion any=assertion
# So is the time since an Instant that was never set.
import async;
import os;

seconds(): ulong { return (os.Instant.now() - os.Instant()).seconds(); }
main() {
    var until = seconds() + 9;
    while (seconds() < until) { async.Thread.sleep(1000); }
    assert(false, "the loop ended");
}
