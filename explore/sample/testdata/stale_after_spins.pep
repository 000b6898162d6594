# expect: assertion
# Store buffering, once the two threads have taken many turns by spinning.
import async;

const turn = async.Atomic<int>(0);
const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);
const saw = async.Atomic<int>(0);

play(me: int, mine: async.Atomic<int>, theirs: async.Atomic<int>) {
    for (var round in 0..10) {
        while (turn.load() != me) {}
        turn.store(1 - me);
    }
    mine.store(1);
    saw.fetch_add(theirs.load());
}

main(): int {
    var other = async.Thread.spawn(() => { play(1, y, x); });
    play(0, x, y);
    other.join();
    assert(saw.load() > 0, "one of them saw the other");
    return 0;
}
