# Two counts do not commute where views are tracked: the later one acquires.
# clock: idle
# bugs: assertion
# outcomes: done
import async;

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);
const turn = async.Atomic<int>(0);

main() {
    var other = async.Thread.spawn(() => {
        x.store(1);
        async.Thread.sleep(10);
        turn.fetch_add(1);
        assert(y.load() == 1, "counted first");
    });
    y.store(1);
    async.Thread.sleep(10);
    turn.fetch_add(1);
    assert(x.load() == 1, "counted first");
    other.join();
    print("done");
}
