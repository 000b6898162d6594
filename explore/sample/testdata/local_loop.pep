# expect: livelock
import async;

const flag = async.Atomic<bool>(false);

main(): int {
    var waiter = async.Thread.spawn(() => {
        var set = flag.load();
        while (!set) {}
    });
    flag.store(true);
    waiter.join();
    return 0;
}
