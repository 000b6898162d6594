# bugs: assertion
# outcomes: done
# The receiver gets to the flag first only if the sender moves, although no two of their
# steps conflict.
import async;

const flag = async.Atomic<int>(0);
const go = async.Channel<int>();

main() {
    var threads = [
        async.Thread.spawn(() => { assert(flag.exchange(2) == 0, "not yet"); }),
        async.Thread.spawn(() => { flag.exchange(go.receive().value()); }),
        async.Thread.spawn(() => { go.send(1); }),
    ];
    for (var thread in threads) { thread.join(); }
    print("done");
}
