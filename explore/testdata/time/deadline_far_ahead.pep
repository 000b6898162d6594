# clocks: idle=assertion
# Nothing is subtracted, so there is no horizon, but the time until an Instant to come is still exact.
import async;
import os;

main() {
    var deadline = os.Instant.now() + os.Duration.from_seconds(9);
    while (os.Instant.now() < deadline) { async.Thread.sleep(1000); }
    assert(false, "the loop ended");
}
