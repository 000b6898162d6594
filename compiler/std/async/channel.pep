# Channel. Each call is one guarded action, which acquires and releases.
# Receivers await queue 0, and senders queue 1.
#
# An action's own references into the cell end with a block, before it leaves.

struct _Node<T> {
    var next: _Node<T>;
    var value: T; # the last field is released first, so the oldest value dies first

    construct([Move] value: T) { this.value = value; }
}

# A value on its way into or out of a queue. A counted one travels in its node,
# made before the action and opened after it, so that the action counts no
# references to it. Any other travels bare, and the queue finds it a node.
[Value]
struct _Parcel<T> {
    var node: _Node<T>;
    var bare: T;
    var full: bool;

    construct([Move] value: T) {
        if (__counted<T>()) { node = _Node<T>(move(value)); } else { bare = value; }
        full = true;
    }

    open(): T {
        if (__counted<T>()) { return node.value; } else { return bare; }
    }
}

# A queue keeps no emptied node while it is this long, which bounds its spares.
const _LONG_QUEUE: ulong = 1024;

struct _Queue<T> {
    var head: _Node<T>;
    var tail: _Node<T>;
    var spare: _Node<T>; # emptied nodes, for bare values; only on OS threads, as the checker compares memory
    var count: ulong;
    var closed: bool;
    var parked: _Parked;

    construct() { parked = _new_parked(); }

    has_room(capacity: ulong): bool { return capacity == 0 || count < capacity; }

    node_for(value: T): _Node<T> {
        var node = spare;
        if (node === __null) {
            node = _Node<T>(__default<T>());
        } else {
            spare = node.next;
            node.next = __null;
        }
        node.value = value;
        return node;
    }

    recycle(node: _Node<T>) {
        if (__simulated() || count >= _LONG_QUEUE) { return; }
        node.value = __default<T>();
        node.next = spare;
        spare = node;
    }
}

[Shared]
export struct Channel<T> {
    const _cell: __cell<_Queue<T>>;
    const _capacity: ulong;

    construct(capacity: ulong = 0) {
        _cell = __cell_new(_Queue<T>());
        _capacity = capacity;
    }

    send([Move] value: T): bool {
        __record_call(_cell, _capacity, _SEND, value);
        if (__uses("run_with")) {
            if (_in_task()) { return _put_in_task(_Parcel<T>(move(value))); }
        }
        if (__loose()) { return _put_loosely(this, _Parcel<T>(move(value))); }
        return _settle(_put(_Parcel<T>(move(value)), true));
    }

    try_send([Move] value: T): bool {
        __record_call(_cell, _capacity, _TRY_SEND, value);
        return _settle(_put(_Parcel<T>(move(value)), false));
    }

    [__Fresh]
    receive(): Result<T> {
        __record_call(_cell, _capacity, _RECEIVE, 0);
        return _received(_take_next(__null), true);
    }

    [__Fresh]
    try_receive(): Result<T> {
        __record_call(_cell, _capacity, _TRY_RECEIVE, 0);
        return _received(_take(false, __null), false);
    }

    [__Fresh]
    receive_for(milliseconds: ulong): Result<T> {
        if (milliseconds == 0) {
            __record_call(_cell, _capacity, _TRY_RECEIVE, 0);
            return _received(_take(false, __null), true);
        }
        __record_call(_cell, _capacity, _RECEIVE_FOR, 0);
        return _received(_take_next(_deadline_in(milliseconds)), true);
    }

    close() {
        __record_call(_cell, _capacity, _CLOSE, 0);
        _calling();
        var receivers: _Letter;
        var senders: _Letter;
        {
            var queue = __enter(_cell, _PUTS);
            queue.closed = true;
            if (__loose()) { __acts(_order_in(_cell) == _FIRST_IN ? _PUSHES : 0); }
            receivers = _signal(_cell, queue.parked, 0, true);
            senders = _signal(_cell, queue.parked, 1, true);
        }
        __leave(_cell, _ACQUIRE_RELEASE);
        _wake(receivers);
        _wake(senders);
        __record_return(_DONE, 0);
    }

    is_closed(): bool {
        _calling();
        var closed = __enter(_cell).closed;
        __leave(_cell, _ACQUIRE_RELEASE);
        return closed;
    }

    var count: ulong {
        get {
            _calling();
            var queued = __enter(_cell).count;
            __leave(_cell, _ACQUIRE_RELEASE);
            return queued;
        }
    }

    iterate(): ChannelIterator<T> { return ChannelIterator<T>(this); }

    # These three tell the checker what the official channel would do; see ir.Event.

    _calling() {
        if (__counted<T>()) { __observe("calls", _cell, 0, 0); }
    }

    _announce(queue: int) { __observe("sleeps", _cell, queue, _capacity); }

    # Ends a send, given the result of _put.
    _settle([Move] refused: (_Parcel<T>, bool)): bool {
        var accepted = _sent(!refused.0.full);
        if (__counted<T>() && refused.1) {
            __observe("drops", _cell, 0, 0);
            refused = __default<(_Parcel<T>, bool)>();
            __observe("dropped", _cell, 0, 0);
        }
        return accepted;
    }

    # Gives the parcel back unless it was queued, and whether the channel is closed.
    # A caller that gives up only passes its view, and is shown to do so.
    _put([Move] parcel: _Parcel<T>, wait: bool, gives_up: bool = false): (_Parcel<T>, bool) {
        _calling();
        var closed = false;
        var woken: _Letter;
        {
            var queue = __enter(_cell, wait ? _PUTS : _LOOKS);
            if (__loose()) {
                gives_up = !_may_put(_cell, queue, _capacity);
            } else {
                while (wait && !queue.closed && !queue.has_room(_capacity)) { __await(_cell, 1, 0); }
            }
            closed = queue.closed && !gives_up;
            if (__counted<T>()) { __note(parcel.node.value); } else { __note(parcel.bare); }
            if (!closed && !gives_up && queue.has_room(_capacity)) {
                var node = parcel.node;
                if (!__counted<T>()) { node = queue.node_for(parcel.bare); }
                if (queue.count == 0) { queue.head = node; } else { queue.tail.next = node; }
                queue.tail = node;
                queue.count++;
                if (__loose()) { _sort_in(_cell, queue); }
                parcel = __default<_Parcel<T>>();
                woken = _signal(_cell, queue.parked, 0, false);
            }
        }
        __leave(_cell, _order_unless(gives_up));
        _wake(woken);
        return (parcel, closed);
    }

    _put_in_task([Move] parcel: _Parcel<T>): bool {
        var waited = _Waited.Ready;
        var unwoken = false;
        while (true) {
            {
                var offered = parcel;
                parcel = __default<_Parcel<T>>();
                var refused = _put(move(offered), false, unwoken);
                _announce_waking();
                __note(waited);
                if (!refused.0.full || refused.1) { return _settle(move(refused)); }
                parcel = refused.0;
                if (waited != _Waited.Ready) {
                    __record_return(_WITHDRAWN, 0);
                    return false;
                }
            }
            (waited, unwoken) = _park(1, __null);
        }
    }

    # _take for a caller that waits, and that may be a task.
    _take_next(timer: __timer): (_Parcel<T>, bool) {
        if (__uses("run_with")) {
            var waited = _Waited.Ready;
            var unwoken = false;
            while (_in_task()) {
                var taken = _take(false, __null, unwoken && waited == _Waited.Cancelled);
                _announce_waking();
                __note(waited);
                if (taken.0.full || taken.1 || waited != _Waited.Ready) { return taken; }
                (waited, unwoken) = _park(0, timer);
            }
        }
        if (__loose()) { return _take_loosely(this, timer); } else { return _take(true, timer); }
    }

    # Parks a task whose look has failed, and also tells whether it left the queue without a
    # wake. Then a send gives up, and so does a receive that is cancelled: what has come since
    # belongs to those who were woken for it. A task that never queued just looks a little later.
    _park(queue: int, timer: __timer): (_Waited, bool) {
        var capacity = _capacity;
        var patience = _Patience(timer, true);
        var waited = patience.check();
        if (waited != _Waited.Ready) { return (waited, false); }
        _announce(queue);
        waited = _park_in_queue(_cell, queue, 0, patience, (state: _Queue<T>) => state.closed || _can_move(state, queue, capacity));
        return (waited, waited != _Waited.Ready);
    }

    # Gives the oldest value, or else an empty parcel and whether the channel is closed.
    # A wait with a null timer has no limit.
    _take(wait: bool, timer: __timer, gives_up: bool = false): (_Parcel<T>, bool) {
        __trace("receives", _cell, 0);
        _calling();
        var parcel = __default<_Parcel<T>>();
        var closed = false;
        var woken: _Letter;
        {
            var queue = __enter(_cell, _or_branches(wait && timer === __null ? _GETS : _LOOKS));
            if (__loose()) {
                gives_up = !_may_take(_cell, queue);
            } else {
                while (wait && queue.count == 0 && !queue.closed) {
                    if (timer === __null) {
                        __await(_cell, 0, 0);
                    } else if (!__await_until(_cell, 0, timer)) {
                        break;
                    }
                }
            }
            if (queue.count == 0 || gives_up) {
                closed = queue.closed && !gives_up;
            } else {
                var node = queue.head;
                queue.head = node.next;
                node.next = __null;
                queue.count--;
                if (queue.count == 0) { queue.tail = __null; }
                parcel.full = true;
                if (__counted<T>()) {
                    parcel.node = node;
                } else {
                    parcel.bare = node.value;
                    queue.recycle(node);
                }
                woken = _signal(_cell, queue.parked, 1, false);
            }
        }
        __leave(_cell, _order_unless(gives_up));
        if (parcel.full) {
            if (__counted<T>()) { __note(parcel.node.value); } else { __note(parcel.bare); }
        }
        _wake(woken);
        return (parcel, closed);
    }

    _received(taken: (_Parcel<T>, bool), waited: bool): Result<T> {
        var cancelled = false;
        if (__uses("run_with")) { cancelled = waited && _in_task() && _worker.current.cancelled; }
        if (__uses("_run_loosely")) { cancelled = waited && !taken.0.full && !taken.1 && _has_heard_of_cancel(); }
        _record_taken(taken, cancelled ? _WITHDRAWN : _WAS_EMPTY);
        if (taken.0.full) { return Result<T>.Ok(taken.0.open()); }
        if (taken.1) { return _failure<T>("the channel is closed"); }
        if (cancelled) { return _failure<T>("the task was cancelled"); }
        return _failure<T>("no value is waiting");
    }
}

_or_branches(role: int): int {
    if (__loose()) { return _BRANCHES; } else { return role; }
}

# The loose build may give up earlier or later than a real call does, so it passes no view then.
_order_unless(gives_up: bool): int {
    if (__loose()) { return gives_up ? _RELAXED : _ACQUIRE_RELEASE; } else { return _ACQUIRE_RELEASE; }
}

_announce_waking() { __observe("wakes", _no_cell(), 0, 0); }

_sent(accepted: bool): bool {
    __record_return(accepted ? _ACCEPTED : _REFUSED, 0);
    return accepted;
}

_record_taken<T>(taken: (_Parcel<T>, bool), otherwise: int) {
    if (taken.0.full) {
        __record_return(_RECEIVED, taken.0.open());
    } else {
        __record_return(taken.1 ? _WAS_CLOSED : otherwise, 0);
    }
}

_failure<T>(message: String): Result<T> { return Result<T>.Err(Error(message)); }

[Value]
export struct ChannelIterator<T> {
    var _channel: Channel<T>;
    var _current: T;

    construct(channel: Channel<T>) { _channel = channel; }

    next(): bool {
        # A waiting receiver's state must not depend on what it received last.
        _current = __default<T>();
        __record_call(_channel._cell, _channel._capacity, _RECEIVE, 0);
        var taken = _channel._take_next(__null);
        _record_taken(taken, _WITHDRAWN);
        if (!taken.0.full) { return false; }
        _current = taken.0.open();
        return true;
    }

    [__Fresh]
    current(): T { return _current; }
}

export extend ChannelIterator<T> with Iterator<T>;
