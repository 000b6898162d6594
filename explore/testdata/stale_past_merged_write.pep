# clock: idle
# bugs: assertion
# outcomes: done
# The schedule counts the update that changes nothing, although the search has merged it.
import async;

const x = async.Atomic<int>(0);

main() {
    var other = async.Thread.spawn(() => { x.store(1); x.exchange(1); });
    async.Thread.sleep(10);
    assert(x.load() == 1, "stale");
    other.join();
    print("done");
}
