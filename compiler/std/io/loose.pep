# Simulated sockets in the loose build; see async/loose.pep.
#
# How many bytes a read gets depends on the schedule, although the lines that it makes do not.
# So where one iterator reads all that is left of a stream, it takes a whole line at a time, and
# a write adds all its bytes at once and then waits for room. Sends and receives then commute.
# Once a stream has carried more than its buffer holds, a real write can stop in the middle. From
# then on, whatever could notice that ends the search.

[__Intrinsic] __reads_lines(): bool {}

# What has happened to the bytes that go to one end.
struct _Traffic {
    var sent: ulong;
    var lines: ulong;  # that are whole and unread, unless bytes have been read; then more
    var claimed: bool; # by an iterator over lines, which in a real run may have read ahead
    var pouring: bool; # a write has added its bytes, and may not have returned

    var is_bulk: bool { get { return sent > _CONNECTION_CAPACITY; } }
}

_traffic_of(side: _Side): _Traffic {
    if (side.traffic === __null) { side.traffic = _Traffic(); }
    return side.traffic;
}

_is_bulk(side: _Side): bool { return side.traffic !== __null && side.traffic.is_bulk; }
_is_claimed(side: _Side): bool { return side.traffic !== __null && side.traffic.claimed; }

_may_be_cut() { __unmodelled("a write that does not fit a socket's buffer may be seen in part"); }
_second_reader() { __unmodelled("a socket has another reader after its lines"); }

# A connection that is made while the program boots may stay private, and then the search would not see _DOUBTS.
_end_boot() {
    if (!_in_loose_task()) { _pause(); }
}

_lane(accepted: bool): int { return accepted ? _INBOUND : 0; }

# _Socket._when_ready. Another task may close the socket at any moment.
_when_loosely_ready<R, S, C>(socket: _Socket, cell: __cell<S>, call: C, timer: __timer): (long, R) {
    var vigil = _Vigil(timer);
    while (true) {
        var result = (_WOULD_BLOCK as long, __default<R>(), __default<_Letter>());
        var (admitted, open) = (false, false);
        {
            var state = __enter(cell);
            open = socket.state.open;
            admitted = vigil.admits(cell, !open || call.is_ready(state));
            if (admitted && open) { result = call.perform(cell, state); }
        }
        __leave(cell, admitted && open ? _ACQUIRE_RELEASE : _RELAXED);
        if (admitted) { return (result.0, result.1); }
        if (!vigil.persists()) { return (_status_after(vigil.waited), result.1); }
    }
}

# Part of a read of bytes.
_check_plain_read(own: _Side) {
    if (_is_claimed(own)) { _second_reader(); }
    if (_is_bulk(own)) { _may_be_cut(); }
}

# Part of closing an end. Tells whether it has bytes that a real run has not read.
_has_unread(own: _Side): bool {
    if (__text_size(own.unread) == 0) { return false; }
    if (own.traffic.pouring) { _may_be_cut(); }
    return !own.traffic.claimed || __pick(2) == 0;
}

_claim_lines(end: _Endpoint) {
    {
        var traffic = _traffic_of(__enter(end.connection).side(end.accepted));
        if (traffic.claimed) { _second_reader(); }
        traffic.claimed = true;
        __acts(_POPS | _lane(end.accepted));
    }
    __leave(end.connection, _RELAXED);
}

# Gives a status and a line, or else what is left at the end of the stream. A real line may take
# several reads, each of which asks for the timeout again.
_read_line(socket: _Socket): (long, __text) {
    if (!socket.state.open) { _second_reader(); }
    var (end, timeout) = (socket.state.endpoint, socket.state.read_timeout);
    var vigil = _Vigil(_timer_for(timeout));
    var got: (long, __text, _Letter);
    var admitted = false;
    while (!admitted) {
        {
            var both = __enter(end.connection);
            var own = both.side(end.accepted);
            if (!socket.state.open || socket.state.read_timeout != timeout) { _second_reader(); }
            if (vigil.timer !== __null && _is_bulk(own)) { _may_be_cut(); }
            var size = __text_find(own.unread, "\n", 0) + 1;
            var manner = _POPS | _lane(end.accepted);
            __acts(manner);
            admitted = vigil.admits(end.connection, size > 0 || own.ended);
            __acts((admitted ? manner : _lane(end.accepted)) | (admitted && size > 0 ? _CONSUMES : 0) | (vigil.glances ? _GLANCES : 0));
            if (admitted && size > 0) { own.traffic.lines--; }
            if (admitted) { got = _Reading(end.accepted, size > 0 ? size as ulong : __text_size(own.unread)).perform(end.connection, both); }
        }
        __leave(end.connection, _RELAXED); # a real run may have the line already
        if (!admitted && !vigil.persists()) { return (_status_after(vigil.waited), got.1); }
    }
    _pause(); # so that what is done with the line is memoised apart from what else had come
    return (got.0, got.1);
}

# _Socket.write. With whole, the caller would go on until all is sent.
_pour(socket: _Socket, bytes: __text, whole: bool): long {
    if (!socket.state.open) { return _BAD_HANDLE; }
    var (end, timeout) = (socket.state.endpoint, socket.state.write_timeout);
    var vigil = _Vigil(_timer_for(timeout));
    var status = __text_size(bytes) as long;
    var waits = false;
    {
        var both = __enter(end.connection);
        var (own, other) = (both.side(end.accepted), both.side(!end.accepted));
        if (!socket.state.open) {
            status = _BAD_HANDLE;
        } else if (own.broken || other.ended) {
            status = _Writing(end.accepted, bytes, false).perform(end.connection, both).0;
        } else {
            var traffic = _traffic_of(other);
            traffic.sent += __text_size(bytes);
            waits = traffic.is_bulk;
            if (waits && (!whole || vigil.timer !== __null || traffic.pouring)) { _may_be_cut(); }
            traffic.pouring = waits;
            __acts(_PUSHES | _lane(!end.accepted) | _fills(traffic.lines));
            var at = __text_find(bytes, "\n", 0);
            while (at >= 0 && __reads_lines()) {
                traffic.lines++;
                at = __text_find(bytes, "\n", at + 1);
            }
            other.unread = __text_concat(other.unread, bytes);
        }
    }
    __leave(end.connection, _ACQUIRE_RELEASE);
    if (waits) { _await_room(socket, end, timeout); }
    _pause();
    return status;
}

# A real write has returned if the rest fits the buffer. It may have, if the reader can be holding what does not.
_await_room(socket: _Socket, end: _Endpoint, timeout: ulong) {
    var manner = _PUSHES | _WAITS | _lane(!end.accepted);
    var disturbed = false;
    {
        var other = __enter(end.connection).side(!end.accepted);
        var (size, stirred) = (__text_size(other.unread), _is_stirred());
        var upset = !socket.state.open || socket.state.write_timeout != timeout || stirred || other.ended;
        __acts(manner);
        if (size > _CONNECTION_CAPACITY && !upset) {
            var line = __text_find(other.unread, "\n", 0) + 1;
            if (line > 0 && size - (line as ulong) >= _CONNECTION_CAPACITY + _LINES_CHUNK) { __await(end.connection, 0, 0); }
            __acts(manner | _DOUBTS);
        }
        disturbed = upset;
        other.traffic.pouring = disturbed;
    }
    __leave(end.connection, _RELAXED);
    if (!disturbed) { return; }
    {
        var other = __enter(end.connection).side(!end.accepted);
        if (__text_size(other.unread) > 0) { _may_be_cut(); }
        other.traffic.pouring = false;
        __acts(manner | _GLANCES);
    }
    __leave(end.connection, _RELAXED);
}
