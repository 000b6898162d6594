# clocks: idle=assertion any=assertion
# There is no difference here, only a comparison with the start moved on.
import async;
import os;

main() {
    var started = os.Instant.now();
    while (started + os.Duration.from_seconds(9) > os.Instant.now()) { async.Thread.sleep(1000); }
    assert(false, "the loop ended");
}
