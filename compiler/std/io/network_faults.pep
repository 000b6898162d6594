# The faults of simulated TCP connections; see async/faults.pep. Each error is from the
# call's page in Linux's manual.

const _SMALL_CAPACITY: ulong = 4096;

# Linux gives up on a connect after six more tries, with tcp_syn_retries as it comes.
const _CONNECT_PATIENCE: ulong = 127000;

_is_injected(error: IoError): bool { return _was_injected(error.is_connection_reset() ? _RESET : -error.code); }

_is_tcp(server: SocketAddress): bool {
    if (__uses("_listen_at")) { return !_stands_for_path(server); } else { return true; }
}

_is_tcp(end: _Endpoint): bool { return end.connection !== __null && _is_tcp(end.accepted ? end.local : end.peer); }

# A timer, or null if the program has none of its own to race with it.
_network_timer(milliseconds: ulong): __timer {
    if (__uses("run_with") || __uses("_check_timeout") || __uses("_deadline_in") || __uses("Thread.sleep")) {
        return __timer_new(milliseconds);
    } else {
        return __null;
    }
}

# The error of a connect that fails, or else 0.
_connect_fault(address: SocketAddress, milliseconds: ulong): long {
    if (!_is_local(address._address) || !_is_tcp(address)) { return 0; }
    if (_fault(_NET, _Fault.connect_refused, 1, _REFUSED) != _Fault.none) { return _REFUSED; }
    if (_fault(_PARTITION, _Fault.connect_unanswered, 1, _TIMED_OUT) == _Fault.none) { return 0; }
    var timer = _network_timer(milliseconds == 0 ? _CONNECT_PATIENCE : milliseconds.min(_CONNECT_PATIENCE));
    if (timer !== __null) { _wait_until(__cell_new(_Readiness()), 0, timer, true, (nothing: _Readiness) => false); }
    return _TIMED_OUT;
}

# Linux takes a descriptor before it looks at the backlog, which stays as it is.
_accept_fails(listener: SocketAddress): bool { return _is_tcp(listener) && _fault(_NET, _Fault.accept_fails, 1, _TOO_MANY_FILES) != _Fault.none; }

[__Sealed]
_fault_before_read(end: _Endpoint) {
    if (__text_size(end.held) > 0 || !_is_tcp(end)) { return; }
    var fault = _fault(_NET, _Fault.read_reset, 2, _RESET);
    if (fault != _Fault.none) { _reset(end, fault == _Fault.read_lost); }
}

# Tells whether the running task, which was about to park for a connection, has instead
# parked until any later turn, and then had the connection reset.
[__Sealed]
_reset_while_parked(end: _Endpoint, timer: __timer): bool {
    if (!_is_tcp(end) || _fault(_NET, _Fault.wait_reset, 1, _RESET) == _Fault.none) { return false; }
    if (_Patience(timer, true).check() == _Waited.Ready) {
        var patience = _Patience(__null, false);
        patience.restless = true;
        patience.park(end.connection, 0);
    }
    _reset(end, false);
    return true;
}

# A caller that goes on until the whole is sent cannot tell a short write.
[__Sealed]
_send_or_fail(socket: _Socket, bytes: __text, whole: bool): long {
    var (end, size) = (socket.state.endpoint, __text_size(bytes));
    if (!_is_tcp(end)) { return socket.send(bytes, false); }
    _fault_before_sending(end);
    var fault = _fault(_NET, _Fault.write_reset, size < 2 ? 2 : whole ? 3 : 4, _RESET);
    if (fault == _Fault.write_reset || fault == _Fault.write_lost) {
        if (_reset(end, false) && fault == _Fault.write_lost) { return size; }
    } else if (fault != _Fault.none) {
        bytes = _text_before(bytes, size / 2);
    }
    var sent = socket.send(bytes, _may_fail(_NET));
    if (sent == 0) {
        if (_fault(_NET, _Fault.small_buffers, 1, 0) != _Fault.none) { _shrink_buffers(end); }
        sent = socket.send(bytes, false);
    }
    if (fault != _Fault.write_cut || sent < 0) { return sent; }
    _reset(end, false);
    return sent == size / 2 ? size as long : sent;
}

_shrink_buffers(end: _Endpoint) {
    __enter(end.connection).small = true;
    __leave(end.connection, _RELAXED);
}

# Resets both ends, as a router or a firewall does. With loses, the bytes that neither has
# read were still on their way. Tells whether this end could have written until now.
_reset(end: _Endpoint, loses: bool): bool {
    var could_write = false;
    var woken: (_Letter, _Letter);
    {
        var both = __enter(end.connection);
        var far = both.far_from(end.accepted);
        could_write = !both.side(end.accepted).broken && (!far.ended || far.closed);
        both.silence = __null;
        _reset_side(both.client, loses);
        _reset_side(both.server, loses);
        woken = (both.tell(end.connection, false), both.tell(end.connection, true));
    }
    __leave(end.connection, _RELAXED);
    _wake_later(woken.0);
    _wake_later(woken.1);
    return could_write;
}

# An end that has had the other's close reads 0 and not the error, unless that close is lost too.
_reset_side(side: _Side, loses: bool) {
    if (side.closed || side.broken) { return; }
    side.reset = !side.ended || loses && __text_size(side.unread) > 0;
    if (loses) { side.unread = ""; }
    side.broken = true;
    side.ended = true;
}

# What is on its way to each end of a silent connection. The other end acts on it as it
# would on that end itself.
struct _Silence {
    var client: _Side = _Side();
    var server: _Side = _Side();

    construct(both: _Connection) {
        client.ended = both.client.ended && !both.client.closed;
        server.ended = both.server.ended && !both.server.closed;
    }

    side(accepted: bool): _Side { return accepted ? server : client; }
}

# Nobody can tell that a connection is silent until something is sent, a close included,
# so that is when a silence begins. Under the any clock its length means nothing.
[__Sealed]
_fault_before_sending(end: _Endpoint) {
    if (!_is_tcp(end)) { return; }
    var fault = _fault(_PARTITION, _Fault.silent_for_ever, __any_clock() ? 2 : 4, _TIMED_OUT);
    if (fault == _Fault.none || !_silence(end.connection) || fault == _Fault.silent_for_ever) { return; }
    var connection = end.connection;
    var milliseconds: ulong = fault == _Fault.silent_briefly ? 1 : fault == _Fault.silent_for_a_second ? 1000 : 60000;
    __spawn(() => {
        var timer = _network_timer(milliseconds);
        if (timer !== __null) { _outlast_silence(timer); }
        _end_silence(connection);
    }, "partition");
}

_outlast_silence(timer: __timer) { __sleep(timer); }

# False if it was silent already.
_silence(connection: __cell<_Connection>): bool {
    var began = false;
    {
        var both = __enter(connection);
        began = both.silence === __null;
        if (began) { both.silence = _Silence(both); }
    }
    __leave(connection, _RELAXED);
    return began;
}

_end_silence(connection: __cell<_Connection>) {
    var woken: (_Letter, _Letter);
    {
        var both = __enter(connection);
        if (both.silence !== __null) {
            _arrive(both.silence.client, both.client, both.server);
            _arrive(both.silence.server, both.server, both.client);
            both.silence = __null;
            woken = (both.tell(connection, false), both.tell(connection, true));
        }
    }
    __leave(connection, _RELAXED);
    _wake_later(woken.0);
    _wake_later(woken.1);
}

# Bytes that come to a closed end draw a reset.
_arrive(late: _Side, side: _Side, sender: _Side) {
    if (side.closed) {
        if (__text_size(late.unread) > 0 && !sender.closed) { sender.broken = true; }
        return;
    }
    side.unread = __text_concat(side.unread, late.unread);
    side.reset = side.reset || late.reset;
    side.broken = side.broken || late.broken;
    side.ended = side.ended || late.ended;
}
