# clock: 5ms
# bugs: assertion
# outcomes: done
# The short sleep ends last only if it starts after a stall, although the steps that start the two do not conflict.
import async;

const left = async.Atomic<int>(0);
const right = async.Atomic<int>(0);
const order = async.Atomic<int>(0);

main() {
    var short = async.Thread.spawn(() => {
        left.exchange(left.exchange(1));
        async.Thread.sleep(10);
        assert(order.exchange(1) == 0, "overtaken");
    });
    var slow = async.Thread.spawn(() => {
        right.exchange(right.exchange(1));
        async.Thread.sleep(17);
        order.exchange(2);
    });
    short.join();
    slow.join();
    print("done");
}
