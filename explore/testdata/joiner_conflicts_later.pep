# A thread that joins can be woken by one outside the stubborn set, and then conflict with it.
# bugs: assertion
# outcomes: 0
import async;

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);

main() {
    var first = async.Thread.spawn(() => { print(x.exchange(1)); });
    var second = async.Thread.spawn(() => { y.exchange(1); });
    second.join();
    assert(x.exchange(2) == 1, "main came first");
    first.join();
}
