# clocks: idle=assertion
# The difference falls short of the gap in whole milliseconds, as the earlier Instant has more beyond them.
import async;
import os;

main() {
    var due = os.Instant.now() + os.Duration.from_microseconds(500);
    async.Thread.sleep(1);
    while (due.elapsed().milliseconds() < 5) { async.Thread.sleep(1); }
    assert(false, "the loop ended");
}
