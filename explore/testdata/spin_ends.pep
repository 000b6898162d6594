# outcomes: 2
# A loop that can go round for ever is no livelock if it can also end.
import async;

const gate = async.Atomic<int>(0);
const count = async.Atomic<int>(0);

add() {
    while (gate.exchange(1) == 1) {}
    count.store(count.load() + 1);
    gate.store(0);
}

main(): int {
    var other = async.Thread.spawn(add);
    add();
    other.join();
    print(count.load());
    return 0;
}
