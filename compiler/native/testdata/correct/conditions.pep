# A buffer of two slots on a Mutex and two Conditions.
import async;

struct Slots {
    var items: int[] = Array<int>();
    var closed: bool;
}

const slots = async.Mutex<Slots>(Slots());
const filled = slots.condition();
const emptied = slots.condition();
const total = async.Atomic<int>(0);

consume() {
    while (true) {
        with (var s = slots.lock()) {
            while (s.items.is_empty && !s.closed) { filled.wait(); }
            if (s.items.is_empty) { return; }
            total.fetch_add(s.items.pop());
            emptied.notify_one();
        }
    }
}

main(): int {
    var threads = [async.Thread.spawn(consume, "first"), async.Thread.spawn(consume, "second")];
    for (var i in 1..>12) {
        with (var s = slots.lock()) {
            emptied.wait_while((s: Slots): bool => s.items.count == 2);
            s.items.append(i);
        }
        filled.notify_one();
    }
    with (var s = slots.lock()) { s.closed = true; }
    filled.notify_all();
    for (var thread in threads) { thread.join(); }
    assert(total.load() == 78, "each item once");
    return 0;
}
