import async;

# A call can miss one that has returned, but only if that does not happen before it.
[Shared]
struct Flags {
    const left: async.Atomic<bool> = async.Atomic<bool>(false);
    const right: async.Atomic<bool> = async.Atomic<bool>(false);

    raise_left() { left.store(true); right.load(); }
    raise_right() { right.store(true); left.load(); }
    is_left_raised(): bool { return left.load(); }
}

# It forgets both calls if each misses the other. That is wrong only to a caller that comes after them.
[Shared]
struct TrustingFlags {
    const left: async.Atomic<int> = async.Atomic<int>(0);
    const right: async.Atomic<int> = async.Atomic<int>(0);

    raise_left() { left.store(1); if (right.load() == 0) { left.store(2); } }
    raise_right() { right.store(1); if (left.load() == 0) { right.store(2); } }

    is_raised(): bool {
        var sum = left.load() + right.load();
        return sum > 0 && sum < 4;
    }
}

main() {}
