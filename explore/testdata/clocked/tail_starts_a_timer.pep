# clock: 5ms
# bugs: 1
# A stall can come between the exchange and the count, which starts a timer. A projection's tail would hide that.
import async;

const turn = async.Atomic<int>(0);
const calls = async.Atomic<int>(0);
const order = async.Atomic<int>(0);
const never = async.Channel<int>();

main() {
    var slow = async.Thread.spawn(() => {
        if (turn.exchange(0) == 1) {
            async.Thread.sleep(17);
            order.exchange(2);
        }
    });
    for (var i in 10..11) {
        turn.exchange(1);
        calls.fetch_add(1);
        var limit = i as ulong;
        var select = async.Select<int>();
        select.receive(never, (v: int) => v);
        select.wait_for(limit);
    }
    assert(order.exchange(1) == 0, "overtaken");
    slow.join();
}
