# bugs: assertion
# outcomes: done
# Store buffering. Both threads also read an atomic that at first only the Lazy
# can reach, which tells neither what the other has done.
import async;

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);
const zeros = async.Atomic<int>(0);
const setting = async.Lazy<async.Atomic<int>>(() => async.Atomic<int>(7));

probe(mine: async.Atomic<int>, other: async.Atomic<int>) {
    mine.store(1);
    assert(setting.get().load() == 7, "setting");
    if (other.load() == 0) { zeros.fetch_add(1); }
}

main(): int {
    setting.get();
    var a = async.Thread.spawn(() => { probe(x, y); });
    var b = async.Thread.spawn(() => { probe(y, x); });
    a.join();
    b.join();
    assert(zeros.load() < 2, "both stale");
    print("done");
    return 0;
}
