# Channels in the loose build, where the search may make one a bag: a receive takes any of its
# values, so their order is no part of the state.

[__Intrinsic] __order_of<T>(cell: __cell<T>): int {}
[__Intrinsic] __digest<T>(object: T): ulong {}

# Of the send or receive under way; null if that does not wait.
[ThreadLocal]
var _vigil: _Vigil;

# The search sets this before the receive of a loop to which the order makes no difference. It
# stays set if the value may have been taken out of turn.
[ThreadLocal]
var _folding: bool;

# With that, how many values a counted loop has yet to take; otherwise 0.
[ThreadLocal]
var _wanted: ulong;

# Destructors would show the order of the values that are never received, and when a fold takes the others.
_order_in<T>(cell: __cell<_Queue<T>>): int {
    if (__counted<T>()) { return _FIRST_IN; } else { return __order_of(cell); }
}

_put_loosely<T>(channel: Channel<T>, [Move] parcel: _Parcel<T>): bool {
    var vigil = _Vigil(__null);
    while (true) {
        var offered = parcel;
        parcel = __default<_Parcel<T>>();
        if (channel._capacity > 0) { _vigil = vigil; }
        var refused = channel._put(move(offered), true);
        if (!refused.0.full || refused.1 || !vigil.persists()) { return channel._settle(move(refused)); }
        parcel = refused.0;
    }
}

_take_loosely<T>(channel: Channel<T>, timer: __timer): (_Parcel<T>, bool) {
    var vigil = _Vigil(timer);
    while (true) {
        _vigil = vigil;
        var taken = channel._take(true, __null);
        if (taken.0.full || taken.1 || !vigil.persists()) { return taken; }
    }
}

# The guard of an action. It gives the manner that a call has if it goes on, or else 0.
_manner_if_admitted<S>(cell: __cell<S>, ready: bool, manner: int): int {
    var vigil = _vigil;
    var admitted = vigil === __null ? ready : vigil.admits(cell, ready);
    _vigil = __null;
    return !admitted ? 0 : vigil === __null || vigil.glances ? manner | _GLANCES : manner;
}

# The manner of adding to a queue with so many items. Of a long one that is not worth telling.
_fills(ahead: ulong): int { return ahead < 256 ? _FILLS | (ahead as int) * _ONE_AHEAD : 0; }

# One that waits for room in a bag has no manner, as it matters which others have added to it.
_may_put<T>(cell: __cell<_Queue<T>>, queue: _Queue<T>, capacity: ulong): bool {
    var in_order = _order_in(cell) == _FIRST_IN;
    __acts(in_order ? _PUSHES : 0);
    var manner = _manner_if_admitted(cell, queue.closed || queue.has_room(capacity), in_order ? _PUSHES : _ADDS);
    if (capacity == 0 && manner != 0) { manner &= ~_GLANCES; }
    __acts(manner != 0 && in_order && !queue.closed ? manner | _fills(queue.count) : manner);
    return manner != 0;
}

# If a value is to be taken, it leaves that at the front.
_may_take<T>(cell: __cell<_Queue<T>>, queue: _Queue<T>): bool {
    var order = _order_in(cell);
    var delayed = _folding && order == _WHEN_CLOSED;
    var own = (order == _FIRST_IN ? _POPS : _PICKS) | (_folding ? _FOLDS : 0);
    __acts(own);
    var manner = _manner_if_admitted(cell, queue.closed || queue.count > 0 && (!delayed || _wanted > 0 && queue.count >= _wanted), own);
    if (delayed && manner != own || delayed && _wanted > 0 && queue.count > _wanted) { __unmodelled("the order of a loop's values may matter"); }
    _folding = delayed && queue.count > 0;
    _wanted = 0;
    if (manner == 0 || queue.count == 0) {
        __acts(manner == 0 ? own & _FOLDS : manner | _ENDED);
        return manner != 0;
    }
    __acts(manner | _CONSUMES | (order == _UNWATCHED && !queue.closed ? _DEFERS : 0));
    if (order != _FIRST_IN && !delayed) { _bring_forward(queue, __pick(queue.count)); }
    return true;
}

_bring_forward<T>(queue: _Queue<T>, place: ulong) {
    if (place == 0) { return; }
    var before = queue.head;
    for (var passed in 1..place) { before = before.next; }
    var node = before.next;
    before.next = node.next;
    if (queue.tail === node) { queue.tail = before; }
    node.next = queue.head;
    queue.head = node;
}

_digest_of<T>(node: _Node<T>): ulong {
    var rest = node.next;
    node.next = __null;
    var digest = __digest(node);
    node.next = rest;
    return digest;
}

# Moves the last value of a bag to where equal bags have it.
_sort_in<T>(cell: __cell<_Queue<T>>, queue: _Queue<T>) {
    if (_order_in(cell) == _FIRST_IN || queue.count < 2) { return; }
    var (node, last) = (queue.tail, queue.head);
    while (last.next !== node) { last = last.next; }
    var digest = _digest_of(node);
    if (_digest_of(last) <= digest) { return; }
    last.next = __null;
    queue.tail = last;
    var before: _Node<T>;
    node.next = queue.head;
    while (_digest_of(node.next) <= digest) {
        before = node.next;
        node.next = before.next;
    }
    if (before === __null) { queue.head = node; } else { before.next = node; }
}

# Waits for a Select that has found nothing. A look that finds nothing changes nothing, so a
# call that may give up here need not also go on: it could as well have looked later.
_watch_loosely<E>(select: Select<E>, timer: __timer): _Waited {
    var vigil = _Vigil(timer);
    __watch();
    vigil.admits(_no_cell(), !select._must_wait());
    __leave(_no_cell(), _RELAXED);
    if (!vigil.glances) { return _Waited.Ready; }
    vigil.ready = false;
    while (vigil.persists()) {}
    return vigil.waited;
}
