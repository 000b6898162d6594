# Semaphore, Latch and Barrier. Every action acquires and releases.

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
            var is_free = (permits: _Count) => permits.left > 0;
            while (true) {
                if (_has_door()) { _come_in_when(_cell, 0, 0, false, is_free); }
                if (_take(!_in_task())) { return; }
                _park_until(_cell, 0, 0, __null, false, is_free);
            }
        } else {
            _take(true);
        }
    }

    try_acquire(): bool {
        _come_in(_cell);
        return _take(false);
    }

    permit(): SemaphorePermit { return SemaphorePermit(this); }

    release() {
        _come_in(_cell);
        var permits = __enter(_cell, _GIVES);
        var raised = permits.left.overflowing_add(1);
        if (!raised.1) { permits.left = raised.0; }
        var woken = _signal(_cell, permits.parked, 0, false);
        var next = _go_out(permits.parked);
        __leave(_cell, _ACQUIRE_RELEASE);
        _wake(woken);
        _wake(next);
        if (raised.1) { __fail("integer overflow in 'ulong' addition"); }
    }

    _take(wait: bool): bool {
        var permits = __enter(_cell, _role(wait));
        while (wait && permits.left == 0) { __await(_cell, 0, 0); }
        var taken = permits.left > 0;
        if (taken) { permits.left--; }
        var next = _go_out(permits.parked);
        __leave(_cell, _ACQUIRE_RELEASE);
        _wake(next);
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

    enter(): SemaphorePermit { return this; }

    exit() {
        if (_semaphore === __null) { return; }
        _semaphore.release();
        _semaphore = __null;
    }
}

# Does the waiting that a blocking action must not: for what stays true once it is.
_wait_outside<S>(cell: __cell<S>, told: bool, ready: (S) => bool) {
    if (_in_task() && !_has_door()) { _park_until(cell, 0, 0, __null, false, ready); }
    if (_has_door()) { _come_in_when(cell, 0, 0, told, ready); }
}

[Shared]
export struct Latch {
    const _cell: __cell<_Count>;

    construct(count: ulong) { _cell = __cell_new(_Count(count)); }

    count_down() {
        _come_in(_cell);
        var latch = __enter(_cell);
        var open = latch.left == 0;
        if (!open) { latch.left--; }
        var woken: _Letter;
        if (latch.left == 0) { woken = _signal(_cell, latch.parked, 0, true); }
        var next = _go_out(latch.parked);
        __leave(_cell, _ACQUIRE_RELEASE);
        _wake(woken);
        _wake(next);
        if (open) { __fail("Latch.count_down: the latch is already open"); }
    }

    wait() {
        if (__uses("run_with")) {
            _wait_outside(_cell, false, (count: _Count) => count.left == 0);
        }
        var latch = __enter(_cell);
        while (latch.left > 0) { __await(_cell, 0, 0); }
        var next = _go_out(latch.parked);
        __leave(_cell, _ACQUIRE_RELEASE);
        _wake(next);
    }

    is_ready(): bool {
        _come_in(_cell);
        var latch = __enter(_cell);
        var open = latch.left == 0;
        var next = _go_out(latch.parked);
        __leave(_cell, _ACQUIRE_RELEASE);
        _wake(next);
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
        _come_in(_cell);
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
        var next = _go_out(rounds.parked, !leader);
        __leave(_cell, _ACQUIRE_RELEASE);
        _wake(woken);
        _wake(next);
        if (!leader) { _outlast(mine); }
        return leader;
    }

    _outlast(round: ulong) {
        if (__uses("run_with")) {
            _wait_outside(_cell, true, (seen: _Rounds) => seen.current != round);
        }
        var rounds = __enter(_cell);
        while (rounds.current == round) { __await(_cell, 0, 0); }
        rounds.waiters[round] -= 1;
        var next = _go_out(rounds.parked);
        __leave(_cell, _ACQUIRE_RELEASE);
        _wake(next);
    }
}
