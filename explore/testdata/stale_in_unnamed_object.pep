# clock: idle
# outcomes: 0, 1
# Only the lock refers to the atomic, which has no name until a step ends with a reader holding it.
import async;

[Shared]
struct Service { const ready: async.Atomic<int> = async.Atomic<int>(0); }

const lock = async.RwLock<Service>(Service());

main() {
    var other = async.Thread.spawn(() => {
        with (var service = lock.read()) {
            service.ready.store(1);
            async.Thread.sleep(20);
        }
    });
    async.Thread.sleep(10);
    with (var service = lock.read()) { print(service.ready.load()); }
    other.join();
}
