# clocks: any=assertion idle=none
# No look ahead goes past a choice.
import os;
import random;

main() {
    var start = os.Instant.now();
    var now = os.Instant.now();
    var k = random.next_bool();
    if (k) { assert((now - start).milliseconds() < 100, "x"); }
}
