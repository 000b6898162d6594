# clocks: any=assertion idle=assertion 500ms=assertion
# The states of the loop differ only in the age of the start, which matters at 60 s.
import async;
import os;

main() {
    var started = os.Instant.now();
    async.Thread.sleep(50000);
    while (started.elapsed().seconds() < 60) { async.Thread.sleep(1000); }
    assert(false, "the loop ended");
}
