# linearize: verified --type Exact
# linearize: verified --type Exact --model counter
# linearize: not-linearizable --type Racy
# linearize: verified --type Racy --threads 1
# linearize: not-linearizable --type Cached --memory sc
# linearize: verified --type Saturating
# linearize: not-linearizable --type Saturating --model counter
# linearize: rejected --type Absent
# linearize: rejected --type Plain
# linearize: rejected --type Exact --model heap
# linearize: rejected --type Exact --model stack
# linearize: rejected --type Exact --methods absent
import async;

struct Plain { get(): int { return 0; } }

[Shared]
struct Exact {
    const total = async.Atomic<long>(0);

    add(amount: long) { total.fetch_add(amount); }
    increment() { add(1); } # a call of its own, which is no part of the history
    get(): long { return total.load(); }
    visit(visitor: (long) => void) { visitor(get()); }
    raw(): async.Atomic<long> { return total; }
}

[Shared]
struct Racy {
    const total = async.Atomic<int>(0);

    increment() { total.store(total.load() + 1); }
    var count: int { get { return total.load(); } }
}

# The cache can go back to an older total.
[Shared]
struct Cached {
    const total = async.Atomic<int>(0);
    const cache = async.Atomic<int>(0);

    increment() { cache.store(total.fetch_add(1) + 1); }
    get(): int { return cache.load(); }
}

# Linearizable, but not a counter.
[Shared]
struct Saturating {
    const total = async.Atomic<int>(0);

    increment() { total.compare_exchange(0, 1); }
    get(): int { return total.load(); }
}
