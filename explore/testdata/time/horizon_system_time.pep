# clocks: idle=assertion any=assertion
# The system time is a plain number, which a shift would leave behind.
import async;
import os;

main() {
    var until = os.SystemTime.now().unix_seconds() + 9;
    while (os.SystemTime.now().unix_seconds() < until) { async.Thread.sleep(1000); }
    assert(false, "the loop ended");
}
