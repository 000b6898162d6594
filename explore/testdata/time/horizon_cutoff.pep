# clocks: idle=assertion any=assertion
# Nor here, where the reading is moved back.
import async;
import os;

main() {
    var started = os.Instant.now();
    while (os.Instant.now() - os.Duration.from_seconds(9) < started) { async.Thread.sleep(1000); }
    assert(false, "the loop ended");
}
