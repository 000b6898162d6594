# Each state has a copy of a large private heap.
import async;

const turn = async.Atomic<int>(0);

work() {
    var values = Array<int>();
    for (var i in 0..200000) { values.append(i); }
    for (var i in 0..200000) { values[i] = turn.fetch_add(1) + turn.load(); }
    assert(values[0] >= 0, "the turn only rises");
}

main() {
    var other = async.Thread.spawn(work);
    work();
    other.join();
}
