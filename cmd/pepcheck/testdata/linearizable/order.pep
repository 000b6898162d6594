# Each thread of Forgetful has a value of its own, which is wrong only if a store
# is known to come before another thread's load.
#
# By real time it does:
# explore: not-linearizable --linearizable Forgetful
# After a stale read, only by happens-before:
# explore: verified --linearizable Forgetful -D STALE
# explore: not-linearizable --linearizable Forgetful -D STALE -D JOINED
import async;

[ThreadLocal]
var own: int;

[Shared]
struct Forgetful {
    store(value: int) { own = value; }
    load(): int { return own; }
}

const left = async.Atomic<bool>(false);
const right = async.Atomic<bool>(false);
const missed = async.Atomic<bool>(false);

# True only if a read was stale.
both_miss(): bool {
    var other = async.Thread.spawn(() => {
        left.store(true);
        missed.store(!right.load());
    });
    right.store(true);
    var seen = left.load();
    other.join();
    return !seen && missed.load();
}

main(): int {
    var subject = Forgetful();
    [BuildOption("STALE")] { if (!both_miss()) { return 0; } }
    var writer = async.Thread.spawn(() => subject.store(1));
    [BuildOption("JOINED")] { writer.join(); }
    subject.load();
    if (writer.is_joinable()) { writer.join(); }
    return 0;
}
