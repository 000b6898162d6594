# clocks: idle=assertion
# The only recent Instant is in a write that has been replaced, and that a stale load can still find.
import async;
import os;

main() {
    var ancient = os.Instant.now();
    async.Thread.sleep(100000);
    const stamp = async.Atomic<os.Instant>(os.Instant.now());
    var writer = async.Thread.spawn(() => { stamp.store(ancient); });
    async.Thread.sleep(1000);
    while (true) {
        var age = stamp.load().elapsed().seconds();
        assert(age != 9, "it was the old write");
        if (age > 9) { break; }
        async.Thread.sleep(1000);
    }
    writer.join();
}
