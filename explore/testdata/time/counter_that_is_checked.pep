# clocks: any=assertion idle=none
# The counter is no mere metric.
import async;
import os;

const total = async.Atomic<ulong>(0);
main() {
    var t = async.Thread.spawn(() => { var s = os.Instant.now(); total.fetch_add(s.elapsed().milliseconds()); });
    t.join();
    assert(total.load() < 100, "x");
}
