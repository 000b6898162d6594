# outcomes: false false, false true, true false, true true
# A try can meet a reader, or the holder of a permit, that does nothing meanwhile.
import async;

const lock = async.RwLock<async.Atomic<int>>(async.Atomic<int>(0));
const permits = async.Semaphore(1);

main(): int {
    var holder = async.Thread.spawn(() => {
        with (permits.permit()) {}
        with (var value = lock.read()) {}
    });
    var permitted = permits.try_acquire();
    if (permitted) { permits.release(); }
    var written = false;
    with (var value = lock.try_write()) { written = true; }
    holder.join();
    print($"{permitted} {written}");
    return 0;
}
