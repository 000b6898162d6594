# clocks: idle=none any=none
# The offsets add up, so the loop ends.
import async;
import os;

main() {
    var start = os.Instant.now();
    var ttl = os.Duration.from_milliseconds(100);
    while (true) {
        async.Thread.sleep(10);
        if (os.Instant.now() - ttl - ttl - ttl > start) { break; }
    }
}
