# Semaphore, Latch and Barrier. Every action acquires and releases (order 3).

# The roles of actions on a cell that is taken and given back; see ir.Role.
const _GIVES = 2;

_role(waits: bool): int { return waits as int; }

struct _Count {
    var left: ulong;
    var parked: _Parked;

    construct(left: ulong) {
        this.left = left;
        parked = _new_parked();
    }
}

[Shared]
export struct Semaphore {
    const _cell: __cell<_Count>;

    construct(permits: ulong) { _cell = __cell_new(_Count(permits)); }

    acquire() {
        if (__uses("run_with")) {
            while (!_take(!_in_task())) { _park_until(_cell, 0, 0, __null, false, (permits: _Count) => permits.left > 0); }
        } else {
            _take(true);
        }
    }

    try_acquire(): bool { return _take(false); }
    permit(): SemaphorePermit { return SemaphorePermit(this); }

    release() {
        var permits = __enter(_cell, _GIVES);
        var raised = permits.left.overflowing_add(1);
        if (!raised.1) { permits.left = raised.0; }
        var woken = _signal(_cell, permits.parked, 0, false);
        __leave(_cell, 3);
        _wake(woken);
        if (raised.1) { __fail("integer overflow in 'ulong' addition"); }
    }

    _take(wait: bool): bool {
        var permits = __enter(_cell, _role(wait));
        while (wait && permits.left == 0) { __await(_cell, 0, 0); }
        var taken = permits.left > 0;
        if (taken) { permits.left--; }
        __leave(_cell, 3);
        return taken;
    }
}

export struct SemaphorePermit {
    var _semaphore: Semaphore; # null once the permit is given back

    construct(source: Semaphore) {
        source.acquire();
        _semaphore = source;
    }

    destruct { exit(); }

    enter() {}

    exit() {
        if (_semaphore === __null) { return; }
        _semaphore.release();
        _semaphore = __null;
    }
}

[Shared]
export struct Latch {
    const _cell: __cell<_Count>;

    construct(count: ulong) { _cell = __cell_new(_Count(count)); }

    count_down() {
        var latch = __enter(_cell);
        var open = latch.left == 0;
        if (!open) { latch.left--; }
        var woken: _Letter;
        if (latch.left == 0) { woken = _signal(_cell, latch.parked, 0, true); }
        __leave(_cell, 3);
        _wake(woken);
        if (open) { __fail("Latch.count_down: the latch is already open"); }
    }

    wait() {
        if (__uses("run_with")) {
            if (_in_task()) { _park_until(_cell, 0, 0, __null, false, (count: _Count) => count.left == 0); }
        }
        var latch = __enter(_cell);
        while (latch.left > 0) { __await(_cell, 0, 0); }
        __leave(_cell, 3);
    }

    is_ready(): bool {
        var open = __enter(_cell).left == 0;
        __leave(_cell, 3);
        return open;
    }
}

# A round takes the lowest number that no waiter holds. With no more threads than
# the barrier's count that is a parity bit. With more, a slow waiter may miss any
# number of rounds, which a bit could not tell from none.
struct _Rounds {
    var current: ulong;
    var waiters: ulong[]; # for each number, the threads that have arrived and not left
    var parked: _Parked;

    construct() {
        waiters = [0, 0];
        parked = _new_parked();
    }

    advance() {
        current = 0;
        while (current < waiters.count && waiters[current] > 0) { current++; }
        if (current == waiters.count) { waiters.append(0); }
    }
}

[Shared]
export struct Barrier {
    const _cell: __cell<_Rounds>;
    const _count: ulong;

    construct(count: ulong) {
        _cell = __cell_new(_Rounds());
        _count = count;
    }

    wait(): bool {
        var rounds = __enter(_cell);
        var mine = rounds.current;
        var leader = rounds.waiters[mine] + 1 >= _count;
        var woken: _Letter;
        if (leader) {
            rounds.advance();
            woken = _signal(_cell, rounds.parked, 0, true);
        } else {
            rounds.waiters[mine] += 1;
        }
        __leave(_cell, 3);
        _wake(woken);
        if (!leader) { _outlast(mine); }
        return leader;
    }

    _outlast(round: ulong) {
        if (__uses("run_with")) {
            if (_in_task()) { _park_until(_cell, 0, 0, __null, false, (seen: _Rounds) => seen.current != round); }
        }
        var rounds = __enter(_cell);
        while (rounds.current == round) { __await(_cell, 0, 0); }
        rounds.waiters[round] -= 1;
        __leave(_cell, 3);
    }
}
