# UnixDatagram. A simulated one is a UDP socket at an address that stands for its path, as in unix.pep.

const _LARGEST_UNIX_DATAGRAM: ulong = 212960; # with Linux's default buffers

[NotCopyable("owns an operating-system socket and cannot be copied")]
export struct UnixDatagram {
    var _udp: UdpSocket = UdpSocket();
    var _path: Path = Path();

    static bind(path: Path): IoResult<UnixDatagram> {
        var made = _open(_packed_path(path)?)?;
        if (__simulated()) { _io_done(_make_socket_file(path, made._address()))?; }
        made._path = path;
        return IoResult<UnixDatagram>.Ok(made);
    }

    static unbound(): IoResult<UnixDatagram> { return _open(""); }

    static pair(): IoResult<(UnixDatagram, UnixDatagram)> {
        if (!__simulated()) {
            var handles = _io_count(__datagram_pair())? as long;
            return IoResult<(UnixDatagram, UnixDatagram)>.Ok((_over(handles & 0xffffffff), _over(handles >> 32)));
        }
        var (one, other) = (unbound()?, unbound()?);
        (one._udp._peer, other._udp._peer) = (_some(other._address()), _some(one._address()));
        return IoResult<(UnixDatagram, UnixDatagram)>.Ok((one, other));
    }

    connect(path: Path): IoResult<void> {
        var packed = _packed_path(path)?;
        if (!is_open()) { return _io_done(_BAD_HANDLE); }
        if (!__simulated()) { return _io_done(__datagram_connect(_udp._socket.state.handle, packed)); }
        var peer = _address_in(path)?;
        if (!_network_is_bound(peer)) { return _io_done(_REFUSED); }
        return _udp.connect(peer);
    }

    send(data: u8[]): IoResult<ulong> {
        if (!__simulated()) { return _send_real(data, ""); }
        return _udp._peer ? _send_simulated(data, _udp._peer.value()) : _io_failure<ulong>(is_open() ? _NOT_CONNECTED : _BAD_HANDLE);
    }

    send_to(data: u8[], path: Path): IoResult<ulong> {
        var packed = _packed_path(path)?;
        if (!__simulated()) { return _send_real(data, packed); }
        return _send_simulated(data, _address_in(path)?);
    }

    receive(buffer: u8[], max: ulong): IoResult<ulong> { return IoResult<ulong>.Ok((receive_from(buffer, max)?).0); }

    receive_from(buffer: u8[], max: ulong): IoResult<(ulong, Path)> {
        var (status, got) = (is_open() ? 0 as long : _BAD_HANDLE, _Datagram());
        if (max > 0) { (status, got) = __simulated() ? _udp._receive_simulated() : _udp._receive_real(max); }
        _io_done(status)?;
        return IoResult<(ulong, Path)>.Ok((_append_text(buffer, _text_before(got.bytes, max)) as ulong, Path(__string(got.path))));
    }

    path(): Path { return _path; }
    is_open(): bool { return _udp.is_open(); }
    close(): IoResult<void> { return _udp.close(); }

    static _open(packed: __text): IoResult<UnixDatagram> {
        if (!__simulated()) { return IoResult<UnixDatagram>.Ok(_over(_io_count(__datagram_bind(packed))? as long)); }
        var made = UnixDatagram();
        made._udp = UdpSocket.bind(_standing_for(packed))?;
        return IoResult<UnixDatagram>.Ok(made);
    }

    static _over(handle: long): UnixDatagram {
        var made = UnixDatagram();
        made._udp._socket.state = _real_socket(handle).1;
        return made;
    }

    _address(): SocketAddress { return _udp._socket.state.endpoint.local; }

    [__Assumes("sending a Unix datagram never waits for room, and one to a socket with another peer vanishes")]
    _send_simulated(data: u8[], to: SocketAddress): IoResult<ulong> {
        if (!is_open() || data.count > _LARGEST_UNIX_DATAGRAM) { return _io_failure<ulong>(is_open() ? _TOO_LONG : _BAD_HANDLE); }
        return _io_count(_network_send(_address(), to, _text_of(data), _path._name._text));
    }

    # The system does not tell an unconnected sender when the receiver has room again, so it tries every millisecond.
    _send_real(data: u8[], packed: __text): IoResult<ulong> {
        var bytes = _text_of(data);
        while (is_open()) {
            var status = __datagram_send(_udp._socket.state.handle, bytes, packed);
            if (__uses("run_with")) {
                if (status == _WOULD_BLOCK && _in_task()) { status = _status_after(_await_prompt_event(__null)); }
            }
            if (status != _WOULD_BLOCK) { return _io_count(status); }
            _off_worker<bool>(() => __socket_wait(-1, false, 1));
        }
        return _io_failure<ulong>(_BAD_HANDLE);
    }
}

_network_is_bound(address: SocketAddress): bool {
    var bound = false;
    {
        var box = __enter(_network).mailbox(address);
        bound = box !== __null && !box.closed;
    }
    __leave(_network, 3);
    return bound;
}
