# clocks: any=assertion idle=none 19ms=none 20ms=assertion
# A limit that nothing waits for passes in a stall.
import async;

const work = async.Atomic<int>(0);
main() {
    async.run(() => {
        with (var limit = async.timeout(20)) {
            work.store(1);
            assert(!limit.is_expired(), "expired");
        }
    });
}
