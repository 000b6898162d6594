# Two threads take one slot in turn, and nothing orders them.
# clock: idle
# outcomes: 0 0, 0 1
import async;

const x = async.Atomic<int>(0);

work() {
    print(x.load());
    x.store(1);
}

main() {
    for (var i in 0..2) {
        async.Thread.spawn(work);
        async.Thread.sleep(10);
    }
}
