# What the threads leave behind is looked at after the joins.
# linearize: not-linearizable --type Tally --calls 1
# linearize: not-linearizable --type Tally --calls 1 --model counter
# linearize: not-linearizable --type Bag --calls 1
# linearize: not-linearizable --type Names --calls 1
# linearize: livelock --type Gate --calls 1
# linearize: verified --type LockedBag
import async;

[Shared]
struct Tally {
    const total = async.Atomic<int>(0);

    increment() { total.store(total.load() + 1); }
    get(): int { return total.load(); }
}

# Two adds at once can lose an item, which only the second of two takes misses.
[Shared]
struct Bag {
    const count = async.Atomic<int>(0);
    const adding = async.Atomic<int>(0);

    add() {
        if (adding.fetch_add(1) == 0 || count.load() == 0) { count.fetch_add(1); }
        adding.fetch_sub(1);
    }

    take(): bool {
        while (true) {
            var left = count.load();
            if (left == 0) { return false; }
            if (count.compare_exchange(left, left - 1)) { return true; }
        }
    }
}

struct Joined { var text: String = ""; }

# It changes a copy outside the lock.
[Shared]
struct Names {
    const names = async.Mutex<Joined>(Joined());

    add(name: String) {
        var copy = all();
        with (var n = names.lock()) { n.text = copy + name; }
    }

    all(): String { with (var n = names.lock()) { return n.text + ""; } }
}

# No method has a result, but a lost release leaves a second acquire waiting.
[Shared]
struct Gate {
    const given = async.Atomic<int>(0);
    const taken = async.Atomic<int>(0);

    release() { given.store(given.load() + 1); }

    acquire() {
        var ticket = taken.fetch_add(1);
        while (given.load() <= ticket) {}
    }
}

[Shared]
struct LockedBag {
    const items = async.Channel<int>(8);

    add(item: int) { items.send(item); }
    take(): Result<int> { return items.try_receive(); }
}
