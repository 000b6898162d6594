# clocks: any=assertion idle=none
# One entry has expired and the next has not, which takes a stall between their readings.
import async;
import os;

main() {
    var first = os.Instant.now();
    var second = os.Instant.now();
    async.Thread.spawn(() => {}).join();
    assert(first.elapsed().seconds() < 60 || second.elapsed().seconds() >= 30, "apart");
}
