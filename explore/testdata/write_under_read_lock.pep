# bugs: assertion
# outcomes: 2
# A read lock does not keep its holders from changing the value's atomics together.
import async;

const tally = async.RwLock<async.Atomic<int>>(async.Atomic<int>(0));

bump() {
    with (var t = tally.read()) {
        t.store(t.load() + 1);
    }
}

main(): int {
    var a = async.Thread.spawn(bump);
    var b = async.Thread.spawn(bump);
    a.join();
    b.join();
    with (var t = tally.read()) {
        assert(t.load() == 2, "no update was lost");
        print(t.load());
    }
    return 0;
}
