# The official Semaphore, Latch, Barrier and RwLock each keep their counts under a Mutex.
# So a task parks in any of their calls while another thread is inside one, and the other
# tasks of its worker run although the call had nothing to wait for.
#
# The door stands for that Mutex. A caller comes in with one action. The call's own action
# follows, and goes out; or, if the call has to wait, another action does. Callers await
# queue 2. Only a deterministic scheduler has doors, in a program with tasks and threads,
# and not under a schedule of format 1, which has no steps for them.
#
# Doors come with the first thread, so a task that has parked must ask again whether there are any.

const _AT_THE_DOOR = 2;

_has_door(): bool {
    if (__uses("run_with") && __uses("_start")) { return _accompanied && __draws(); } else { return false; }
}

# Comes in for a call that never waits.
_come_in<S>(cell: __cell<S>) {
    if (__uses("run_with") && __uses("_start")) {
        if (_has_door()) { _pass_door(cell, 0, false, (state: S) => true); }
    }
}

# Comes in once ready holds, and waits in the queue until then, as by _park_until. A caller
# that has been told to wait already does so before it looks. Only where there are doors.
_come_in_when<S>(cell: __cell<S>, queue: int, holders: int, told: bool, ready: (S) => bool) {
    if (__uses("run_with") && __uses("_start")) {
        if (told && _in_task()) { _park_until(cell, queue, holders, __null, false, ready); }
        while (!_pass_door(cell, holders, told && !_in_task(), ready)) {
            var ticket = _step_out(cell, queue);
            if (ticket !== __null) { _park_for(ticket, cell, holders); }
            told = true;
        }
    }
}

# Gets inside, and tells whether ready holds. If patient, it blocks until that is so.
_pass_door<S>(cell: __cell<S>, holders: int, patient: bool, ready: (S) => bool): bool {
    var parks = _in_task();
    while (true) {
        var ticket: _Ticket;
        var holds = false;
        {
            var state = __enter(cell);
            while (!parks && (state.parked.occupied || patient && !ready(state))) { __await(cell, _AT_THE_DOOR, patient ? holders : 0); }
            if (state.parked.occupied) {
                ticket = state.parked.enrol(_AT_THE_DOOR);
            } else {
                state.parked.occupied = true;
                holds = ready(state);
            }
        }
        __leave(cell, _RELAXED);
        if (ticket === __null) { return holds; }
        __note(true);
        _park_for(ticket, cell, 0);
    }
}

# Goes out to wait. A task joins the queue as it does.
_step_out<S>(cell: __cell<S>, queue: int): _Ticket {
    var ticket: _Ticket;
    var next: _Letter;
    {
        var parked = __enter(cell).parked;
        if (_in_task()) { ticket = parked.enrol(queue); }
        next = _go_out(parked, true);
    }
    __leave(cell, _RELAXED);
    _wake(next);
    return ticket;
}

# Part of a call's own action. Pass the result to _wake afterwards. Where a thread goes out
# to wait, the official runtime forgets to wake the next task.
_go_out(parked: _Parked, to_wait: bool = false): _Letter {
    if (__uses("run_with") && __uses("_start")) {
        if (!parked.occupied) { return __null; }
        parked.occupied = false;
        var next = parked.take(_AT_THE_DOOR, false);
        if (to_wait && next !== __null && !_in_task()) { __hazard("inner unlock"); }
        return next;
    } else {
        return __null;
    }
}
