# Select looks at one arm in each step. If none fires, it watches all their
# channels until another look is worth taking.

enum _Readiness { Ready, Waiting, Closed }

trait _Arm<E> {
    # One guarded action, which moves a value if the result is Ready.
    attempt(): _Readiness;

    # What attempt would find. Part of a watch.
    peek(): _Readiness;

    # The event for the value just moved.
    event(): E;

    fires_once(): bool;
}

_readiness(ready: bool, closed: bool): _Readiness {
    if (ready) { return _Readiness.Ready; }
    return closed ? _Readiness.Closed : _Readiness.Waiting;
}

struct _ReceiveArm<T, E> {
    var channel: Channel<T>;
    var wrap: (T) => E;
    var node: _Node<T>; # set from attempt until event

    construct(channel: Channel<T>, wrap: (T) => E) {
        this.channel = channel;
        this.wrap = wrap;
    }

    attempt(): _Readiness {
        var taken = channel._take(false, __null);
        node = taken.0;
        return _readiness(node !== __null, taken.1);
    }

    peek(): _Readiness {
        var found = look(__peek(channel._cell));
        __unpeek(channel._cell);
        return found;
    }

    look(queue: _Queue<T>): _Readiness { return _readiness(queue.count > 0, queue.closed); }

    event(): E {
        var value = node.value;
        node = __null;
        return wrap(value);
    }

    fires_once(): bool { return false; }
}

struct _SendArm<T, E> {
    var channel: Channel<T>;
    var node: _Node<T>;
    var sent: () => E;

    construct(channel: Channel<T>, node: _Node<T>, sent: () => E) {
        this.channel = channel;
        this.node = node;
        this.sent = sent;
    }

    attempt(): _Readiness {
        # The arm must hold no reference to a node that a receiver can reach.
        var offered = node;
        node = __null;
        var refused = channel._put(move(offered), false);
        node = refused.0;
        return _readiness(node === __null, refused.1);
    }

    peek(): _Readiness {
        var found = look(__peek(channel._cell));
        __unpeek(channel._cell);
        return found;
    }

    look(queue: _Queue<T>): _Readiness { return _readiness(!queue.closed && queue.has_room(channel._capacity), queue.closed); }

    event(): E { return sent(); }

    fires_once(): bool { return true; }
}

extend _ReceiveArm<T, E> with _Arm<E>;
extend _SendArm<T, E> with _Arm<E>;

export struct Select<E> {
    var _arms: Array<_Arm<E>>;
    var _cursor: ulong; # where the next look starts; after a Ready look, the arm that fired

    construct() { _arms = Array<_Arm<E>>(); }

    receive<T>(channel: Channel<T>, wrap: (T) => E) { _arms.append(_ReceiveArm<T, E>(channel, wrap)); }

    send<T>(channel: Channel<T>, [Move] value: T, sent: () => E) {
        _arms.append(_SendArm<T, E>(channel, _Node<T>(move(value)), sent));
    }

    wait(): Result<E> { return _wait(__null); }
    wait_for(milliseconds: ulong): Result<E> { return _wait(__timer_new(milliseconds)); }
    try_wait(): Result<E> { return _finish(_look()); }

    # A null timer sets no limit.
    _wait(timer: __timer): Result<E> {
        if (_arms.is_empty) { return _failure<E>("the select has no channels"); }
        var found = _look();
        while (found == _Readiness.Waiting) {
            var in_time = _watch(timer);
            found = _look();
            if (!in_time && found != _Readiness.Ready) { return _failure<E>("the time ran out"); }
        }
        return _finish(found);
    }

    _look(): _Readiness {
        var found = _Readiness.Closed;
        for (var offset in 0.._arms.count) {
            var at = (_cursor + offset) % _arms.count;
            var arm = _arms[at].attempt();
            if (arm == _Readiness.Ready) {
                _cursor = at;
                return arm;
            }
            if (arm == _Readiness.Waiting) { found = arm; }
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
        __watch();
        while (_must_wait()) {
            if (timer === __null) {
                __await(_no_cell(), 0, 0);
            } else if (!__await_until(_no_cell(), 0, timer)) {
                in_time = false;
                break;
            }
        }
        __leave(_no_cell(), 0);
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
