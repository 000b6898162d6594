# clocks: any=assertion idle=none 99ms=none 500ms=assertion
# The two readings are compared only after a wait.
import async;
import os;

main() {
    var start = os.Instant.now();
    var t = async.Thread.spawn(() => {});
    var end = os.Instant.now();
    t.join();
    assert((end - start).milliseconds() < 100, "x");
}
