# clocks: idle=none 59ms=none 60ms=assertion
# Two sleeps end while the writer could have run all along.
# memory: sc
import async;

const done = async.Atomic<bool>(false);
main() {
    var writer = async.Thread.spawn(() => { done.store(true); });
    async.Thread.sleep(30);
    async.Thread.sleep(30);
    assert(done.load(), "not written");
    writer.join();
}
