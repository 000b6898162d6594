# clocks: any=assertion idle=none 39ms=none 40ms=assertion
# The reading is compared only once the lock has been taken.
import async;
import os;

struct Lease { var granted: os.Instant = os.Instant.now(); }
const lease = async.Mutex<Lease>(Lease());
main() {
    var other = async.Thread.spawn(() => { with (var l = lease.lock()) {} });
    var now = os.Instant.now();
    with (var l = lease.lock()) { assert((now - l.granted).milliseconds() != 40, "expired just now"); }
    other.join();
}
