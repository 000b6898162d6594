# clocks: idle=assertion
# The start is moved on long after it was read, by one step after another.
import async;
import os;
import random;

main() {
    var mark = os.Instant.now();
    while (random.next_bool()) { async.Thread.sleep(10); }
    for (var i in 0..4) {
        mark = mark + os.Duration.from_milliseconds(20);
        async.Thread.sleep(1);
    }
    assert(mark > os.Instant.now(), "still behind");
}
