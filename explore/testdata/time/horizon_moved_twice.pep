# clocks: idle=assertion
# The offsets add up.
import async;
import os;

main() {
    var start = os.Instant.now();
    var ttl = os.Duration.from_milliseconds(100);
    var grace = os.Duration.from_milliseconds(100);
    while (true) {
        async.Thread.sleep(10);
        if (os.Instant.now() > start + ttl + grace) { break; }
    }
    assert(false, "x");
}
