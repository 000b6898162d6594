# The parts from which a socket's waits are made, and the way to the blocking pool.

import async;

_off_worker<T: Shared>(body: shared () => T): T {
    if (__uses("run_with")) {
        if (_in_task()) { return async.run_blocking(body); }
    }
    if (__uses("_run_loosely")) {
        var result = body();
        _pause();
        return result;
    } else {
        return body();
    }
}

# Null for 0, which is no limit.
_timer_for(milliseconds: ulong): __timer {
    if (__uses("_check_timeout")) {
        if (milliseconds > 0) { return __timer_new(milliseconds); }
    }
    return __null;
}

# _WOULD_BLOCK if the call is worth another attempt.
_status_after(waited: _Waited): long {
    return match (waited) { Ready => _WOULD_BLOCK, Cancelled => _CANCELLED, TimedOut => _TIMED_OUT };
}

# A simulated handshake may take one look longer. Otherwise the clients on a server's
# own worker would keep their order, and have sent before it first reads.
_await_handshake(timer: __timer): _Waited {
    var waited = _await_prompt_event(timer);
    if (waited == _Waited.Ready && __simulated() && _pick(2) == 1) { waited = _await_prompt_event(timer); }
    return waited;
}

# Parks the running task until its worker next looks for outside events.
_await_prompt_event(timer: __timer): _Waited {
    var waited = _Patience(timer, true).check();
    if (waited != _Waited.Ready) { return waited; }
    var ticket = _Ticket();
    ticket.task = _worker.current;
    ticket.number = _worker.tickets.add(ticket);
    _wake_later(_Letter(_worker.hub, _worker.index, _Subject.Wake, ticket.number));
    var patience = _Patience(__null, false);
    patience.park(_worker.hub, 0);
    ticket.task = __null;
    return _Patience(timer, true).check(); # nothing but a cancel wakes it early
}

# One action that performs a call of network.pep, or gives _WOULD_BLOCK if the call
# is not ready and may wait no longer.
_attempt<R, S, C>(cell: __cell<S>, call: C, wait: bool, timer: __timer): (long, R, _Letter) {
    var result = (_WOULD_BLOCK as long, __default<R>(), __default<_Letter>());
    {
        var state = __enter(cell);
        while (wait && !call.is_ready(state)) {
            if (timer === __null) {
                __await(cell, 0, 0);
            } else if (!__await_until(cell, 0, timer)) {
                break;
            }
        }
        if (call.is_ready(state)) { result = call.perform(cell, state); }
    }
    __leave(cell, 3);
    if (result.0 >= 0) { call.note(result.1); } else { __note(result.0 == _WOULD_BLOCK ? _Ending.waits : _Ending.reset); }
    return result;
}

# How a call went, in the words that reports show.
enum _Ending { nothing, waits, closed, reset, refused }

_rouse<S>(cell: __cell<S>, queue: int) {
    var woken = _signal(cell, __enter(cell).parked, queue, true);
    __leave(cell, 0);
    _wake(woken);
}

# The tasks that wait for a real socket: to read in queue 0, and to write in queue 1. A
# worker polls only between turns, so none misses a change between its call and parking.
struct _Readiness {
    var parked: _Parked = _new_parked();
}

_announce(cell: __cell<_Readiness>, readable: bool, writable: bool) {
    if (readable) { _rouse(cell, 0); }
    if (writable) { _rouse(cell, 1); }
}
