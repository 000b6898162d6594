# Select looks at one arm in each step. If none fires, it watches all their
# channels until another look is worth taking. A task parks on all of them instead.

enum _Readiness { Ready, Waiting, Closed }

trait _Arm<E> {
    # One guarded action, which moves a value if the result is Ready. If it waits, that is never Waiting.
    attempt(wait: bool): _Readiness;

    # What attempt would find. Part of a watch.
    peek(): _Readiness;

    # The event for the value just moved.
    event(): E;

    fires_once(): bool;

    # Tells the checker that the caller is about to wait for it.
    announce();

    # The task's place in its channel's queue. Null if the arm does not have to wait.
    enlist(): _Ticket;

    # Parks the task, which reports show as waiting for this arm's channel.
    park(patience: _Patience);

    # False if the channel has spent a wake on the ticket.
    withdraw(ticket: _Ticket): bool;

    # Gives such a wake to the next in the queue, if it could still go on.
    pass_on();
}

_readiness(ready: bool, closed: bool): _Readiness {
    if (ready) { return _Readiness.Ready; }
    return closed ? _Readiness.Closed : _Readiness.Waiting;
}

struct _ReceiveArm<T, E> {
    var channel: Channel<T>;
    var wrap: (T) => E;
    var parcel: _Parcel<T>; # set from attempt until event

    construct(channel: Channel<T>, wrap: (T) => E) {
        this.channel = channel;
        this.wrap = wrap;
    }

    attempt(wait: bool): _Readiness {
        __record_call(channel._cell, channel._capacity, _TRY_RECEIVE, 0);
        var taken = channel._take(wait, __null);
        _record_taken(taken, _WAS_EMPTY);
        parcel = taken.0;
        return _readiness(parcel.full, taken.1);
    }

    peek(): _Readiness {
        var found = look(__peek(channel._cell));
        __unpeek(channel._cell);
        return found;
    }

    look(queue: _Queue<T>): _Readiness { return _readiness(queue.count > 0, queue.closed); }

    event(): E {
        var value = parcel.open();
        parcel = __default<_Parcel<T>>();
        return wrap(value);
    }

    fires_once(): bool { return false; }
    announce() { channel._announce(0); }

    enlist(): _Ticket { return _enlist_arm(channel._cell, 0, channel._capacity); }
    park(patience: _Patience) { _park_on_arm(channel._cell, patience); }
    withdraw(ticket: _Ticket): bool { return _withdraw_arm(channel._cell, 0, ticket); }
    pass_on() { _pass_on(channel._cell, 0, channel._capacity); }
}

struct _SendArm<T, E> {
    var channel: Channel<T>;
    var parcel: _Parcel<T>;
    var sent: () => E;

    construct(channel: Channel<T>, parcel: _Parcel<T>, sent: () => E) {
        this.channel = channel;
        this.parcel = parcel;
        this.sent = sent;
    }

    attempt(wait: bool): _Readiness {
        __record_call(channel._cell, channel._capacity, _TRY_SEND, parcel.open());
        # The arm must hold no reference to a node that a receiver can reach.
        var offered = parcel;
        parcel = __default<_Parcel<T>>();
        var refused = channel._put(move(offered), wait);
        parcel = refused.0;
        return _readiness(_sent(!parcel.full), refused.1);
    }

    peek(): _Readiness {
        var found = look(__peek(channel._cell));
        __unpeek(channel._cell);
        return found;
    }

    look(queue: _Queue<T>): _Readiness { return _readiness(!queue.closed && queue.has_room(channel._capacity), queue.closed); }

    event(): E { return sent(); }

    fires_once(): bool { return true; }
    announce() { channel._announce(1); }

    enlist(): _Ticket { return _enlist_arm(channel._cell, 1, channel._capacity); }
    park(patience: _Patience) { _park_on_arm(channel._cell, patience); }
    withdraw(ticket: _Ticket): bool { return _withdraw_arm(channel._cell, 1, ticket); }
    pass_on() { _pass_on(channel._cell, 1, channel._capacity); }
}

_can_move<T>(queue: _Queue<T>, side: int, capacity: ulong): bool { return side == 0 ? queue.count > 0 : queue.has_room(capacity); }

_enlist_arm<T>(cell: __cell<_Queue<T>>, side: int, capacity: ulong): _Ticket {
    if (__uses("run_with")) {
        return _enlist(cell, side, (queue: _Queue<T>) => queue.closed || _can_move(queue, side, capacity));
    } else {
        return __null;
    }
}

_park_on_arm<T>(cell: __cell<_Queue<T>>, patience: _Patience) {
    if (__uses("run_with")) { patience.park(cell, 0); }
}

_withdraw_arm<T>(cell: __cell<_Queue<T>>, side: int, ticket: _Ticket): bool {
    if (__uses("run_with")) { return _withdraw(cell, side, ticket); } else { return true; }
}

_pass_on<T>(cell: __cell<_Queue<T>>, side: int, capacity: ulong) {
    if (__uses("run_with")) {
        var woken: _Letter;
        {
            var queue = __enter(cell);
            if (_can_move(queue, side, capacity)) { woken = queue.parked.take(side, false); }
        }
        __leave(cell, _RELAXED);
        _wake(woken);
    }
}

extend _ReceiveArm<T, E> with _Arm<E>;
extend _SendArm<T, E> with _Arm<E>;

export struct Select<E> {
    var _arms: Array<_Arm<E>>;
    var _cursor: ulong; # where the next look starts; after a Ready look, the arm that fired
    var _closed: bool[]; # for tasks: the arms that a look found closed

    construct() {
        _arms = Array<_Arm<E>>();
        if (__uses("run_with")) { _closed = Array<bool>(); }
    }

    receive<T>(channel: Channel<T>, wrap: (T) => E) { _arms.append(_ReceiveArm<T, E>(channel, wrap)); }

    send<T>(channel: Channel<T>, [Move] value: T, sent: () => E) {
        _arms.append(_SendArm<T, E>(channel, _Parcel<T>(move(value)), sent));
    }

    wait(): Result<E> { return _awake(_wait(__null)); }
    wait_for(milliseconds: ulong): Result<E> { return _awake(_wait(_deadline_in(milliseconds))); }
    try_wait(): Result<E> { return _finish(_look()); }

    # A null timer sets no limit.
    _wait(timer: __timer): Result<E> {
        if (_arms.is_empty) { return _failure<E>("the select has no channels"); }
        if (__uses("run_with")) {
            if (_in_task()) { return _wait_in_task(timer); }
        }
        if (__uses("_run_loosely")) {
            if (_in_loose_task()) { return _wait_loosely(timer); }
        }
        if (_takes_any_arm() && timer === __null) { return _wait_for_any_arm(this); }
        # One place to look from, so that a look after a watch is no new state.
        var in_time = true;
        while (true) {
            var found = _look();
            if (!in_time && found != _Readiness.Ready) { return _failure<E>("the time ran out"); }
            if (found != _Readiness.Waiting) { return _finish(found); }
            in_time = _watch(timer);
        }
    }

    _wait_loosely(timer: __timer): Result<E> {
        while (true) {
            var found = _look();
            if (found != _Readiness.Waiting) { return _finish(found); }
            var waited = _watch_loosely(this, timer);
            if (waited != _Waited.Ready) { return _failure<E>(waited == _Waited.Cancelled ? "the task was cancelled" : "the time ran out"); }
        }
    }

    _wait_in_task(timer: __timer): Result<E> {
        var found = _look();
        var patience = _Patience(timer, true);
        while (found == _Readiness.Waiting) {
            var waited = patience.check();
            var owed = Array<ulong>();
            if (waited == _Waited.Ready) {
                waited = _park(patience, owed);
                # As in a receive, a cancel that comes before any wake leaves the channels alone.
                # A schedule of format 1 has the steps of one more look.
                var looks = !owed.is_empty || __simulated() && !__draws();
                if (waited == _Waited.Cancelled && !looks) { return _failure<E>("the task was cancelled"); }
            }
            found = _look();
            for (var at in owed) {
                if (found != _Readiness.Ready || at != _cursor) { _arms[at].pass_on(); }
            }
            if (found == _Readiness.Ready) { break; }
            if (waited == _Waited.Cancelled) { return _failure<E>("the task was cancelled"); }
            if (waited == _Waited.TimedOut) { return _failure<E>("the time ran out"); }
        }
        return _finish(found);
    }

    # Parks on the arms that the last look found open, unless one no longer has to
    # wait. It adds to owed the arms whose channels have spent a wake on it.
    _park(patience: _Patience, owed: ulong[]): _Waited {
        _announce();
        var tickets = Array<_Ticket>();
        var waits = true;
        while (waits && tickets.count < _arms.count) {
            var open = !_closed[tickets.count];
            var ticket: _Ticket;
            if (open) { ticket = _arms[tickets.count].enlist(); }
            waits = !open || ticket !== __null;
            tickets.append(ticket);
        }
        var waited = _Waited.Ready;
        while (waits) {
            __trace("selects", _no_cell(), 0);
            _arms[_closed.find(false).value()].park(patience);
            for (var ticket in tickets) { waits = waits && (ticket === __null || !ticket.called); }
            if (waits) { waited = patience.check(); }
            waits = waits && waited == _Waited.Ready;
        }
        for (var at in 0..tickets.count) {
            if (tickets[at] !== __null && !_arms[at].withdraw(tickets[at])) { owed.append(at); }
        }
        return waited;
    }

    _announce() {
        _announce_waking();
        for (var i in 0.._arms.count) { _arms[i].announce(); }
    }

    _awake(result: Result<E>): Result<E> {
        _announce_waking();
        return result;
    }

    _look(): _Readiness {
        var found = _Readiness.Closed;
        if (__uses("run_with")) { _closed.resize(_arms.count, false); }
        for (var offset in 0.._arms.count) {
            var at = (_cursor + offset) % _arms.count;
            var arm = _arms[at].attempt(false);
            if (arm == _Readiness.Ready) {
                _cursor = at;
                return arm;
            }
            if (arm == _Readiness.Waiting) { found = arm; }
            if (__uses("run_with")) { _closed[at] = arm == _Readiness.Closed; }
        }
        return found;
    }

    _finish(found: _Readiness): Result<E> {
        if (found == _Readiness.Closed) { return _failure<E>("every channel is closed"); }
        if (found == _Readiness.Waiting) { return _failure<E>("no value is waiting"); }
        var arm = _arms[_cursor];
        if (arm.fires_once()) { _arms.remove_at(_cursor); } else { _cursor++; }
        if (_cursor == _arms.count) { _cursor = 0; }
        return Result<E>.Ok(arm.event());
    }

    # Waits until an arm is ready or all are closed; false if the timer fires first.
    _watch(timer: __timer): bool {
        var in_time = true;
        _announce();
        __watch();
        while (_must_wait()) {
            if (timer === __null) {
                __await(_no_cell(), 0, 0);
            } else if (!__await_until(_no_cell(), 0, timer)) {
                in_time = false;
                break;
            }
        }
        __leave(_no_cell(), _RELAXED);
        return in_time;
    }

    _must_wait(): bool {
        var open = false;
        for (var i in 0.._arms.count) {
            var arm = _arms[i].peek();
            if (arm == _Readiness.Ready) { return false; }
            if (arm == _Readiness.Waiting) { open = true; }
        }
        return open;
    }
}

_no_cell(): __cell<_Queue<bool>> { return __null; }
