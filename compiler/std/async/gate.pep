# What a Mutex and a Condition need in a program with tasks, which cannot wait in
# the kernel without holding up their worker.
#
# Everyone passes a Mutex's gate before taking its lock, and does all the waiting
# there. The lock still carries the value and the views. Reports show a gate as the
# lock or condition that was made just before it.

struct _Gate {
    var shut: bool;
    var parked: _Parked;

    construct() { parked = _Parked(); }
}

_pass_gate(cell: __cell<_Gate>) {
    while (!_try_gate(cell, !_in_task())) { _park_until(cell, 0, _PASSED, __null, false, (gate: _Gate) => !gate.shut); }
}

_try_gate(cell: __cell<_Gate>, blocks: bool): bool {
    var gate = __enter(cell);
    while (blocks && gate.shut) { __await(cell, 0, _PASSED); }
    var passed = !gate.shut;
    if (passed) {
        gate.shut = true;
        __mark(cell, _PASSED);
    }
    __leave(cell, _RELAXED);
    return passed;
}

_open_gate(cell: __cell<_Gate>): _Letter {
    var gate = __enter(cell);
    gate.shut = false;
    __unmark(cell, _PASSED);
    var woken = _signal(cell, gate.parked, 0, false);
    __leave(cell, _RELAXED);
    return woken;
}

_notify_tasks(cell: __cell<_Gate>, all: bool) {
    var woken = __enter(cell).parked.take(0, all);
    __leave(cell, _RELAXED);
    _wake(woken);
}

# A task's wait on a condition, which is false if the timer fired. Today's Pepper
# wakes no task spuriously, but its manual allows that.
_wait_in_task<T>(cell: __cell<_Gate>, mutex: Mutex<T>, timer: __timer, spurious: bool): bool {
    var patience = _Patience(timer, false);
    var ticket = _enlist(cell, 0, (gate: _Gate) => false);
    patience.restless = spurious && _wakes_spuriously();
    mutex._release();
    var in_time = patience.check() == _Waited.Ready;
    while (in_time && !ticket.called) {
        patience.park(cell, 0);
        if (patience.restless) { break; }
        in_time = ticket.called || patience.check() == _Waited.Ready;
    }
    if (!_withdraw(cell, 0, ticket)) { in_time = true; }
    mutex._acquire();
    return in_time;
}

# Reports know this choice by the function's name.
_wakes_spuriously(): bool { return __restless() && __choose(2) == 1; }
