# clocks: idle=assertion any=assertion
# The deadline is too far off to be known for an Instant.
import async;
import os;

main() {
    var expires = os.Instant.now() + os.Duration.from_seconds(90 * 86400);
    while (os.Instant.now() < expires) { async.Thread.sleep(86400000); }
    assert(false, "x");
}
