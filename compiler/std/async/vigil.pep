# How a wait ends in the loose build: when it can go on, by a timer, or by a cancel.

# One call's wait. Its action asks admits, and acts only if that is true. Otherwise the
# caller leaves with _RELAXED, and then tries again if persists is true.
struct _Vigil {
    var timer: __timer; # the call's own or a timeout block's, if one can fire
    var rivalled: bool; # another can fire too, so the real wait may end by either
    var stirred: bool;  # at the last look, the task was cancelled or its runtime was stopping
    var ready: bool;    # likewise, the call could have gone on
    var deaf: bool;     # it goes on if it can, although it is stirred
    var waited: _Waited;

    construct(own: __timer) {
        if (own !== __null && __can_fire(own)) { timer = own; }
        var limit: _Limit;
        if (_in_loose_task()) { limit = _own_task.limit; }
        while (limit !== __null) {
            if (__can_fire(limit.timer)) {
                if (timer === __null) { timer = limit.timer; } else { rivalled = true; }
            }
            limit = limit.outer;
        }
    }

    # Whether the call would not have waited, had it been unable to go on.
    var glances: bool { get { return timer !== __null || stirred; } }

    # It reads the same objects whether it waits or not, as the search needs.
    admits<S>(cell: __cell<S>, is_ready: bool): bool {
        var is_stirred = _is_stirred();
        if (!is_ready && !is_stirred && timer === __null) { __await(cell, 0, 0); }
        stirred = is_stirred;
        ready = is_ready;
        return ready && (deaf || !stirred);
    }

    # A real task that is cancelled may give up although it could go on, as what has come may be meant for
    # another. One that times out may too, which is like timing out earlier and then being slow.
    persists(): bool {
        if (stirred && !deaf && (ready || timer !== __null) && __choose(2) == 1) {
            deaf = true;
            return true;
        }
        if (timer !== __null && (deaf || !stirred)) {
            if (!rivalled) { _time_out(timer); }
            _pause();
            waited = _Waited.TimedOut;
        } else {
            _own_task.cancelled = true;
            waited = _Waited.Cancelled;
        }
        return false;
    }
}

# Part of an action.
_is_stirred(): bool {
    if (!_in_loose_task()) { return false; }
    var stopping = __peek(_runtime.stop).stopping;
    if (__uses("Task.cancel")) { return __peek(_own_task.switch).cancelled || stopping; } else { return stopping; }
}

# Ends a wait that is for nothing but the task's next turn.
_wait_a_turn(timer: __timer): _Waited {
    var vigil = _Vigil(timer);
    var cancelled = _is_cancelled_loosely();
    if (__choose(cancelled || vigil.timer === __null ? 1 : 2) == 1) { vigil.persists(); }
    return cancelled ? _Waited.Cancelled : vigil.waited;
}

# Whether a limit has passed, which it may have as soon as it can.
_may_have_passed(timer: __timer): bool {
    if (__timer_fired(timer)) { return true; }
    if (!__can_fire(timer) || __choose(2) == 0) { return false; }
    _time_out(timer);
    return true;
}
