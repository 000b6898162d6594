# bugs: assertion
# outcomes: done
# Only main's last child conflicts with the first, so main must stand for it until then,
# even while it waits inside a call at the end of a loop.
import async;

const flag = async.Atomic<int>(0);
const pace = async.Channel<int>();

pause() { pace.receive(); }

main() {
    var threads = [async.Thread.spawn(() => { assert(flag.exchange(2) == 0, "not yet"); })];
    threads.append(async.Thread.spawn(() => { pace.close(); }));
    for (var round in 0..2) {
        if (round == 1) { threads.append(async.Thread.spawn(() => { flag.exchange(1); })); }
        pause();
    }
    for (var thread in threads) { thread.join(); }
    print("done");
}
