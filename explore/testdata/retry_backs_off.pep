# Under the idle clock, the sleep of a retry loop lets time pass.
# clock: idle
# memory: sc
# outcomes: 0, 1
import async;

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);

main() {
    var sleeper = async.Thread.spawn(() => {
        x.exchange(5);
        async.Thread.sleep(1);
        y.store(1);
    });
    while (true) {
        var old = x.load();
        if (x.compare_exchange(old, old + 1)) { break; }
        async.Thread.sleep(2);
    }
    print(y.load());
    sleeper.join();
}
