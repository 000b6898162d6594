# A socket, real or simulated, under the types of tcp.pep.

# All that there is to a socket. Any thread may hold it, but only one may use it,
# unless it listens. The zero value is a closed one.
[Value]
struct _SocketState {
    var open: bool;
    var handle: long;                  # if it is real
    var readiness: __cell<_Readiness>; # if it is real, and the program has tasks
    var poller: long;                  # that watches it, if any
    var endpoint: _Endpoint;           # if it is simulated
    var read_timeout: ulong;
    var write_timeout: ulong;

    close(): long {
        if (!open) { return 0; }
        if (!__simulated()) { return __socket_close(handle); }
        if (__uses("UdpSocket.bind")) {
            if (endpoint.datagrams) {
                _network_unbind(endpoint.local);
                return 0;
            }
        }
        if (_may_fail(_PARTITION)) { _fault_before_sending(endpoint); }
        if (endpoint.connection === __null) { _network_unlisten(endpoint.local); } else { endpoint.hang_up(false); }
        return 0;
    }

    # Wakes the tasks that wait for the socket.
    interrupt() {
        if (!__simulated()) {
            _rouse(readiness, 0);
            _rouse(readiness, 1);
        } else if (endpoint.connection === __null) {
            _rouse(_network, 0);
        } else {
            _rouse(endpoint.connection, endpoint.accepted as int);
        }
    }

    address(peer: bool): IoResult<SocketAddress> {
        if (!open) { return _io_failure<SocketAddress>(_BAD_HANDLE); }
        if (__simulated()) { return IoResult<SocketAddress>.Ok(peer ? endpoint.peer : endpoint.local); }
        return IoResult<SocketAddress>.Ok(SocketAddress._unpacked(__socket_address(handle, peer)));
    }
}

_real_socket(handle: long): (long, _SocketState) {
    var made = _SocketState();
    made.open = handle >= 0;
    made.handle = handle;
    if (__uses("run_with")) { made.readiness = __cell_new(_Readiness()); }
    return (handle, made);
}

_simulated_socket(opened: (long, _Endpoint)): (long, _SocketState) {
    var made = _SocketState();
    made.open = opened.0 >= 0;
    made.endpoint = opened.1;
    return (opened.0, made);
}

_listen(address: SocketAddress): (long, _SocketState) {
    if (__simulated()) { return _simulated_socket(_network_listen(address)); }
    return _real_socket(__socket_listen(address._packed()));
}

# A socket in the hands of one thread. While a task is parked in a call, another
# may close the socket or call it too, so each attempt reads the state afresh.
struct _Socket {
    var state: _SocketState;
    var parked: int; # tasks

    construct(state: _SocketState) { this.state = state; }

    # A real socket goes to the packed path instead, if there is one.
    connect(address: SocketAddress, milliseconds: ulong, path: __text): long {
        var status: long = 0;
        if (__simulated()) {
            if (_may_fail(_NET | _PARTITION)) { status = _connect_fault(address, milliseconds); }
            if (__loose()) { _end_boot(); }
            if (status == 0) { (status, state) = _simulated_socket(_network_connect(address)); }
        } else {
            (status, state) = _real_socket(__socket_connect(__text_size(path) > 0 ? path : address._packed()));
        }
        # The system never answers a connect at once, so a task always parks.
        if (__uses("run_with")) {
            var waited = _in_task() ? _await_handshake(_timer_for(milliseconds)) : _Waited.Ready;
            if (waited != _Waited.Ready) { return _status_after(waited); }
        }
        if (__uses("_run_loosely")) {
            var waited = _in_loose_task() ? _wait_a_turn(_timer_for(milliseconds)) : _Waited.Ready;
            if (waited != _Waited.Ready) { return _status_after(waited); }
        }
        if (status < 0 || __simulated()) { return status; }
        return _until_done(true, milliseconds, (handle) => __socket_connected(handle));
    }

    accept(): (long, _SocketState) {
        if (!__simulated()) { return _real_socket(_until_done(false, 0, (handle) => __socket_accept(handle))); }
        if (_may_fail(_NET) && state.open && _accept_fails(state.endpoint.local)) { return (_TOO_MANY_FILES, _SocketState()); }
        var accepted = (_WOULD_BLOCK as long, _Endpoint());
        while (accepted.0 == _WOULD_BLOCK && state.open) {
            accepted = _when_ready<_Endpoint>(_network, _Accepting(state.endpoint.local), __null);
        }
        return _simulated_socket((_unless_closed(accepted.0), accepted.1));
    }

    # For a caller that reads on until it has what it wants, and so cannot tell a
    # short read from a whole one.
    read(buffer: u8[], max: ulong): long {
        if (!__simulated()) { return _read_real(buffer, max); }
        var there = _gather(max);
        return there <= 0 ? there : _hand_over(buffer, there);
    }

    read_short(buffer: u8[], max: ulong): long {
        if (!__simulated()) { return _read_real(buffer, max); }
        var there = _gather(max);
        return there <= 0 ? there : _hand_over(buffer, _short_read(_text_before(state.endpoint.held, there)));
    }

    # With whole, the caller goes on until all is sent.
    write(bytes: __text, whole: bool = false): long {
        if (__text_size(bytes) == 0) { return state.open ? 0 : _BAD_HANDLE; }
        if (!__simulated()) { return _until_done(true, state.write_timeout, (handle) => __socket_write(handle, bytes)); }
        if (__loose()) { return _pour(this, bytes, whole); }
        return _may_fail(_NET | _PARTITION) ? _send_or_fail(this, bytes, whole) : send(bytes, false);
    }

    # A write on a simulated connection; see _Writing for wary.
    send(bytes: __text, wary: bool): long {
        var timer = _timer_for(state.write_timeout);
        var status: long = _WOULD_BLOCK;
        while (status == _WOULD_BLOCK && state.open) {
            status = _when_ready<bool>(state.endpoint.connection, _Writing(state.endpoint.accepted, bytes, wary), timer).0;
        }
        return _unless_closed(status);
    }

    write_all(bytes: __text): long {
        var status = write(bytes, true);
        while (status >= 0 && status < __text_size(bytes)) {
            bytes = _text_after(bytes, status);
            status = write(bytes, true);
        }
        return status;
    }

    shut_down(): long {
        if (!state.open) { return _BAD_HANDLE; }
        if (!__simulated()) { return __socket_shutdown(state.handle); }
        if (_may_fail(_PARTITION)) { _fault_before_sending(state.endpoint); }
        return state.endpoint.shut_down();
    }

    set_no_delay(enabled: bool): long {
        if (!state.open) { return _BAD_HANDLE; }
        return __simulated() ? 0 : __socket_no_delay(state.handle, enabled);
    }

    set_timeouts(reading: ulong, writing: ulong): IoResult<void> {
        if (!state.open) { return _io_failure<void>(_BAD_HANDLE); }
        _check_timeout(reading.max(writing))?;
        state.read_timeout = reading;
        state.write_timeout = writing;
        return IoResult<void>.Ok;
    }

    # Leaves this socket closed.
    give_up(): _SocketState {
        var taken = state;
        state = _SocketState();
        if (__uses("run_with")) {
            if (parked > 0 && taken.open) { taken.interrupt(); }
        }
        return taken;
    }

    _unless_closed(status: long): long { return status == _WOULD_BLOCK ? _BAD_HANDLE : status; }

    _read_real(buffer: u8[], max: ulong): long {
        if (max == 0) { return state.open ? 0 : _BAD_HANDLE; }
        var status = _until_done(false, state.read_timeout, (handle) => __socket_read(handle, buffer._items, max));
        if (status > 0) { buffer._grew(); }
        return status;
    }

    # Makes a call on a real socket until it need not wait.
    _until_done(writing: bool, milliseconds: ulong, call: (long) => long): long {
        var timer = _timer_for(milliseconds);
        var status: long = _WOULD_BLOCK;
        while (status == _WOULD_BLOCK && state.open) {
            status = call(state.handle);
            if (status != _WOULD_BLOCK) {
                break;
            } else if (_in_task()) {
                status = _park_real(writing, timer);
            } else if (!__socket_wait(state.handle, writing, milliseconds)) {
                status = _TIMED_OUT;
            }
        }
        return _unless_closed(status);
    }

    _park_real(writing: bool, timer: __timer): long {
        var cell = state.readiness;
        if (__uses("run_with")) {
            var poller = _own_poller();
            if (poller < 0) { return poller; }
            if (poller != state.poller) {
                var status = __poller_watch(state.handle, state.poller, poller, (readable: bool, writable: bool) => { _announce(cell, readable, writable); });
                if (status < 0) { return status; }
                state.poller = poller;
            }
        }
        return _park(cell, writing as int, timer, (now: _Readiness) => false);
    }

    # Performs a call on a simulated socket once it is ready, as one action. A task
    # parks instead, and must then call again.
    _when_ready<R, S, C>(cell: __cell<S>, call: C, timer: __timer): (long, R) {
        if (__loose()) { return _when_loosely_ready<R>(this, cell, call, timer); }
        var (queue, in_task) = (state.endpoint.accepted as int, _in_task());
        var (status, value, woken) = _attempt<R>(cell, call, !in_task, timer);
        _wake_later(woken);
        if (status != _WOULD_BLOCK) { return (status, value); }
        return (in_task ? _park(cell, queue, timer, (now: S) => call.is_ready(now)) : _TIMED_OUT, value);
    }

    _park<S>(cell: __cell<S>, queue: int, timer: __timer, ready: (S) => bool): long {
        var waited = _Waited.Ready;
        if (__uses("run_with")) {
            parked++;
            var reset = _may_fail(_NET) && _reset_while_parked(state.endpoint, timer);
            if (!reset) { waited = _park_until(cell, queue, 0, timer, true, ready); }
            parked--;
            # Unlike a channel's wait, a socket's fails even if the socket is ready by now.
            if (waited == _Waited.Ready) { waited = _Patience(timer, true).check(); }
        }
        return _status_after(waited);
    }

    # Moves what has arrived into held, and says how much of that a read can give.
    _gather(max: ulong): long {
        if (_may_fail(_NET) && max > 0) { _fault_before_read(state.endpoint); }
        var timer = _timer_for(state.read_timeout);
        while (state.open) {
            var held = __text_size(state.endpoint.held);
            if (held >= max) { return max; }
            var call = _Reading(state.endpoint.accepted, max - held, held > 0);
            var (status, bytes) = _when_ready<__text>(state.endpoint.connection, call, timer);
            if (status == 0) {
                state.endpoint.held = __text_concat(state.endpoint.held, bytes);
                return __text_size(state.endpoint.held);
            }
            if (status != _WOULD_BLOCK) { return status; }
        }
        return _BAD_HANDLE;
    }

    _hand_over(buffer: u8[], count: ulong): long { return _append_text(buffer, _take_held(count)); }

    _take_held(count: ulong): __text {
        var held = state.endpoint.held;
        if (__loose()) { count = count.min(__text_size(held)); } # a mate may have run while a short read chose
        state.endpoint.held = _text_after(held, count);
        return _text_before(held, count);
    }
}
