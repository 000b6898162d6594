# clocks: idle=assertion
# A counter that starts at a power of ten.
import async;
import os;

const total = async.Atomic<long>(100000000000000000);
main() {
    var started = os.Instant.now();
    var stop = async.Atomic<bool>(false);
    var t = async.Thread.spawn(() => { stop.store(true); });
    var wei: long = 100000000000000000;
    while (!stop.load()) { async.Thread.sleep(0); total.load(); wei += 1; assert(wei != 100000000000000050, "x"); }
    t.join();
    print(started.elapsed());
}
