# A stale read is no fault in itself; two that no order explains are.
# linearize: verified --type Register
# linearize: verified --type Register --model register
# linearize: not-linearizable --type Flags
# linearize: verified --type Flags --memory sc
import async;

[Shared]
struct Register {
    const value = async.Atomic<int>(0);
    const used = async.Atomic<bool>(false); # with two racing atomics, stale reads must be searched

    store(v: int) {
        value.store(v);
        if (!used.load()) { used.store(true); }
    }

    load(): int {
        used.store(true);
        return value.load();
    }
}

[Shared]
struct Flags {
    const left = async.Atomic<bool>(false);
    const right = async.Atomic<bool>(false);

    raise(side: bool) { (side ? left : right).store(true); }
    is_up(side: bool): bool { return (side ? left : right).load(); }
}
