# TcpListener, SharedTcpListener, TcpStream and SocketTransfer.

const _LONGEST_SOCKET_TIMEOUT: ulong = 4294967295;

_check_timeout(milliseconds: ulong): IoResult<void> {
    if (milliseconds <= _LONGEST_SOCKET_TIMEOUT) { return IoResult<void>.Ok; }
    return _io_refusal<void>(_INVALID, $"a socket timeout must be at most {_LONGEST_SOCKET_TIMEOUT} milliseconds");
}

# The failure of a bind or a connect.
_address_failure<T>(status: long, address: SocketAddress): IoResult<T> {
    if (__simulated() && !_is_local(address._address)) {
        return _io_refusal<T>(status, "only loopback addresses exist under pepcheck's scheduler");
    }
    return _io_failure<T>(status);
}

_accept_stream(socket: _Socket): IoResult<TcpStream> {
    var (status, state) = socket.accept();
    if (status < 0) { return _io_failure<TcpStream>(status); }
    return IoResult<TcpStream>.Ok(TcpStream._of(state));
}

_accept_with_peer(socket: _Socket): IoResult<(TcpStream, SocketAddress)> {
    var stream = _accept_stream(socket)?;
    return IoResult<(TcpStream, SocketAddress)>.Ok((stream, stream.peer_address().value()));
}

[NotCopyable("owns an operating-system socket and cannot be copied")]
export struct TcpListener {
    var _socket: _Socket = _Socket(_SocketState());

    destruct { _socket.state.close(); }

    static bind(address: SocketAddress): IoResult<TcpListener> {
        var (status, state) = _listen(address);
        if (status < 0) { return _address_failure<TcpListener>(status, address); }
        var listener = TcpListener();
        listener._socket.state = state;
        return IoResult<TcpListener>.Ok(listener);
    }

    accept(): IoResult<(TcpStream, SocketAddress)> { return _accept_with_peer(_socket); }
    incoming(): Incoming { return Incoming(this); }
    local_address(): IoResult<SocketAddress> { return _socket.state.address(false); }
    is_open(): bool { return _socket.state.open; }
    close(): IoResult<void> { return _io_done(_socket.give_up().close()); }
}

# An error does not end the iteration; closing the listener does.
export struct Incoming {
    var _listener: TcpListener;
    var _current: IoResult<TcpStream>;

    construct(listener: TcpListener) { _listener = listener; }

    # The last stream stays open until the next has come, as in Pepper's own library.
    next(): bool {
        if (!_listener.is_open()) { return false; }
        _current = _accept_stream(_listener._socket);
        return true;
    }

    current(): IoResult<TcpStream> { return _current; }
}

export extend Incoming with Iterator<IoResult<TcpStream>>;

[Shared]
export struct SharedTcpListener {
    const _state: _SocketState;

    construct(state: _SocketState) { _state = state; }
    destruct { _state.close(); }

    static bind(address: SocketAddress): IoResult<SharedTcpListener> {
        var (status, state) = _listen(address);
        if (status < 0) { return _address_failure<SharedTcpListener>(status, address); }
        return IoResult<SharedTcpListener>.Ok(SharedTcpListener(state));
    }

    accept(): IoResult<(TcpStream, SocketAddress)> { return _accept_with_peer(_Socket(_state)); }
    local_address(): IoResult<SocketAddress> { return _state.address(false); }
}

[NotCopyable("owns an operating-system socket and cannot be copied")]
export struct TcpStream {
    var _socket: _Socket = _Socket(_SocketState());

    destruct { _socket.state.close(); }

    static connect(address: SocketAddress): IoResult<TcpStream> { return _connect(address, 0); }

    static connect_timeout(address: SocketAddress, milliseconds: ulong): IoResult<TcpStream> {
        _check_timeout(milliseconds)?;
        return _connect(address, milliseconds);
    }

    static connect_host(host: String, port: u16): IoResult<TcpStream> {
        var last: IoResult<TcpStream>;
        for (var address in resolve(host, port)?) {
            last = connect(address);
            if (last.is_ok()) { break; }
        }
        return last;
    }

    static adopt(transfer: SocketTransfer): IoResult<TcpStream> {
        var state = transfer._take();
        if (!state.open) { return _io_refusal<TcpStream>(_BAD_HANDLE, "the transfer holds no socket"); }
        return IoResult<TcpStream>.Ok(_of(state));
    }

    read(buffer: u8[], max: ulong): IoResult<ulong> { return _io_count(_socket.read_short(buffer, max)); }

    read_exact(buffer: u8[], count: ulong): IoResult<void> {
        if (!is_open()) { return _io_failure<void>(_BAD_HANDLE); }
        var done: ulong = 0;
        while (done < count) {
            var more = _io_count(_socket.read(buffer, count - done))?;
            if (more == 0) { return _io_refusal<void>(_IO_FAILED, $"connection closed after {done} of {count} bytes"); }
            done += more;
        }
        return IoResult<void>.Ok;
    }

    lines(): Lines { return Lines(_WholeReads(this)); }

    write(data: u8[]): IoResult<ulong> { return _io_count(_socket.write(_text_of(data))); }
    write_all(data: u8[]): IoResult<void> { return _io_done(_socket.write_all(_text_of(data))); }
    write_all(text: String): IoResult<void> { return _io_done(_socket.write_all(_frozen(text._text))); }

    print<T>(value: T): IoResult<void> { return write_all(to_string(value)); }
    print_line<T>(value: T): IoResult<void> { return write_all(to_string(value) + "\n"); }

    shutdown_write(): IoResult<void> { return _io_done(_socket.shut_down()); }
    set_no_delay(enabled: bool): IoResult<void> { return _io_done(_socket.set_no_delay(enabled)); }

    set_read_timeout(milliseconds: ulong): IoResult<void> { return _socket.set_timeouts(milliseconds, write_timeout()); }
    set_write_timeout(milliseconds: ulong): IoResult<void> { return _socket.set_timeouts(read_timeout(), milliseconds); }
    read_timeout(): ulong { return _socket.state.read_timeout; }
    write_timeout(): ulong { return _socket.state.write_timeout; }

    local_address(): IoResult<SocketAddress> { return _address(false); }
    peer_address(): IoResult<SocketAddress> { return _address(true); }

    into_transfer(): SocketTransfer { return SocketTransfer(_socket.give_up()); }
    is_open(): bool { return _socket.state.open; }
    close(): IoResult<void> { return _io_done(_socket.give_up().close()); }

    static _of(state: _SocketState): TcpStream {
        var stream = TcpStream();
        stream._socket.state = state;
        return stream;
    }

    static _connect(address: SocketAddress, milliseconds: ulong): IoResult<TcpStream> {
        var stream = TcpStream();
        var status = stream._socket.connect(address, milliseconds, "");
        if (status < 0) { return _address_failure<TcpStream>(status, address); }
        return IoResult<TcpStream>.Ok(stream);
    }

    _address(peer: bool): IoResult<SocketAddress> { return _socket.state.address(peer); }
}

export extend TcpStream with Reader, Writer;

struct _WholeReads {
    var stream: TcpStream;
    var claimed: bool; # see loose.pep

    construct(stream: TcpStream) { this.stream = stream; }

    read(buffer: u8[], max: ulong): IoResult<ulong> { return _io_count(stream._socket.read(buffer, max)); }

    # The checker keeps a word for each byte of an array, so simulated bytes stay a text.
    _read_text(chunk: u8[], max: ulong): IoResult<__text> {
        if (!__simulated()) { return _text_read(read(chunk, max), chunk); }
        var (status, bytes) = read_simulated(max);
        return status < 0 ? _io_failure<__text>(status) : IoResult<__text>.Ok(bytes);
    }

    read_simulated(max: ulong): (long, __text) {
        if (__loose()) {
            if (!claimed && __reads_lines() && stream.is_open() && __text_size(stream._socket.state.endpoint.held) == 0) {
                claimed = true;
                _claim_lines(stream._socket.state.endpoint);
            }
            if (claimed) { return _read_line(stream._socket); }
        }
        var there = stream._socket._gather(max);
        return (there, stream._socket._take_held(there.max(0)));
    }
}

extend _WholeReads with Reader;

[Shared]
export struct SocketTransfer {
    const _parcel: __cell<_Parcel<_SocketState>>;

    construct(state: _SocketState) { _parcel = __cell_new(_Parcel<_SocketState>(state)); }
    destruct { _take().close(); }

    _take(): _SocketState { return _unwrap(_parcel, _SocketState()); }
}
