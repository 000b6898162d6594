# outcomes: 0, 1, 2
# A try that fails learns that the holder has come so far, and acquires nothing.
import async;

const x = async.Atomic<int>(0);
const lock = async.RwLock<int>(0);

main() {
    var writer = async.Thread.spawn(() => {
        x.store(1);
        with (var value = lock.write()) {}
    });
    var seen = lock.try_read().locked ? 2 : x.load();
    writer.join();
    print(seen);
}
