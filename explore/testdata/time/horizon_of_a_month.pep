# clocks: idle=none any=none
# The loop ends later than any one stall does.
import async;
import os;

main() {
    var start = os.Instant.now();
    while (start.elapsed().seconds() < 30 * 86400) { async.Thread.sleep(86400000); }
}
