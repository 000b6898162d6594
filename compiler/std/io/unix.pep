# Unix stream sockets. A simulated one is a connection to a port of a loopback address
# that stands for its path, and its socket file holds that address.

export struct UnixListener {
    var _tcp: TcpListener = TcpListener();
    var _path: Path = Path();

    static bind(path: Path): IoResult<UnixListener> {
        var listener = UnixListener();
        listener._tcp._socket.state = _listen_at(path)?;
        listener._path = path;
        return IoResult<UnixListener>.Ok(listener);
    }

    accept(): IoResult<UnixStream> { return UnixStream._over(_accept_stream(_tcp._socket)?); }
    path(): Path { return _path; }
    is_open(): bool { return _tcp.is_open(); }
    close(): IoResult<void> { return _tcp.close(); }
}

[Shared]
export struct SharedUnixListener {
    const _tcp: SharedTcpListener;

    construct(state: _SocketState) { _tcp = SharedTcpListener(state); }

    static bind(path: Path): IoResult<SharedUnixListener> { return IoResult<SharedUnixListener>.Ok(SharedUnixListener(_listen_at(path)?)); }

    accept(): IoResult<UnixStream> { return UnixStream._over(_accept_stream(_Socket(_tcp._state))?); }
}

export struct UnixStream {
    var _tcp: TcpStream = TcpStream();

    static connect(path: Path): IoResult<UnixStream> {
        var (packed, address, stream) = (_packed_path(path)?, SocketAddress(), TcpStream());
        if (__simulated()) { address = _address_in(path)?; }
        _io_done(stream._socket.connect(address, 0, packed))?;
        return _over(stream);
    }

    static adopt(transfer: SocketTransfer): IoResult<UnixStream> { return _over(TcpStream.adopt(transfer)?); }

    read(buffer: u8[], max: ulong): IoResult<ulong> { return _tcp.read(buffer, max); }
    read_exact(buffer: u8[], count: ulong): IoResult<void> { return _tcp.read_exact(buffer, count); }
    lines(): Lines { return _tcp.lines(); }
    write(data: u8[]): IoResult<ulong> { return _tcp.write(data); }
    write_all(data: u8[]): IoResult<void> { return _tcp.write_all(data); }
    write_all(text: String): IoResult<void> { return _tcp.write_all(text); }
    shutdown_write(): IoResult<void> { return _tcp.shutdown_write(); }

    set_read_timeout(milliseconds: ulong): IoResult<void> { return _tcp.set_read_timeout(milliseconds); }
    set_write_timeout(milliseconds: ulong): IoResult<void> { return _tcp.set_write_timeout(milliseconds); }
    read_timeout(): ulong { return _tcp.read_timeout(); }
    write_timeout(): ulong { return _tcp.write_timeout(); }

    into_transfer(): SocketTransfer { return _tcp.into_transfer(); }
    is_open(): bool { return _tcp.is_open(); }
    close(): IoResult<void> { return _tcp.close(); }

    static _over(tcp: TcpStream): IoResult<UnixStream> {
        var stream = UnixStream();
        stream._tcp = tcp;
        return IoResult<UnixStream>.Ok(stream);
    }
}

export extend UnixStream with Reader, Writer;

const _LONGEST_SOCKET_PATH = 107;
const _PATH_PADDING = 18;

# The form that the socket intrinsics take: longer than any IP address.
_packed_path(path: Path): IoResult<__text> {
    var name = path.to_string();
    if (name.is_empty || name.size > _LONGEST_SOCKET_PATH) {
        return _io_refusal<__text>(_INVALID, $"a Unix socket path must be 1 to {_LONGEST_SOCKET_PATH} bytes: '{name}'");
    }
    return IoResult<__text>.Ok((name + "\0".repeat(_PATH_PADDING))._text);
}

_stands_for_path(address: SocketAddress): bool { return address._address._low >> 16 == 0x7fff; }

_standing_for(packed: __text): SocketAddress { return SocketAddress(IpAddress._of(0, 0x7fff0000 | (__text_hash(packed) & 0xffff), false), 0); }

_address_in(path: Path): IoResult<SocketAddress> {
    if (SocketAddress.parse(File.read_to_string(path)?) is Ok(written)) { return IoResult<SocketAddress>.Ok(written); }
    return _io_failure<SocketAddress>(_REFUSED);
}

_make_socket_file(path: Path, address: SocketAddress): long {
    var handle = _disk_open(path._name._text, _WRITES | _CREATES | _EXCLUSIVE);
    if (handle < 0) { return handle == _EXISTS ? _ADDRESS_IN_USE : handle; }
    _disk_write(handle, $"{address}"._text);
    return _disk_close(handle);
}

_listen_at(path: Path): IoResult<_SocketState> {
    var packed = _packed_path(path)?;
    var (status, state) = __simulated() ? _listen(_standing_for(packed)) : _real_socket(__socket_listen(packed));
    if (status >= 0 && __simulated()) {
        status = _make_socket_file(path, state.endpoint.local);
        if (status < 0) { state.close(); }
    }
    if (status < 0) { return _io_failure<_SocketState>(status); }
    return IoResult<_SocketState>.Ok(state);
}
