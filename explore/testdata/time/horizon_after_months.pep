# clocks: idle=assertion
# By now a reading is too far from the origin to be known for an Instant.
import async;
import os;

main() {
    async.Thread.sleep(70 * 24 * 3600 * 1000 as ulong);
    var started = os.Instant.now();
    while (started.elapsed().seconds() < 9) { async.Thread.sleep(1000); }
    assert(false, "the loop ended");
}
