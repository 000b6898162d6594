# UdpSocket. The simulated ones have mailboxes in the network's cell, and their tasks wait in its queue 0.

const _LARGEST_DATAGRAM = 65507;
const _TOO_LONG = -90;
const _NO_DESTINATION = -89;

[NotCopyable("owns an operating-system socket and cannot be copied")]
export struct UdpSocket {
    var _socket: _Socket = _Socket(_SocketState());
    var _peer: SocketAddress? = Optional<SocketAddress>.Empty;

    destruct { _socket.state.close(); }

    [__Assumes("a datagram arrives at once, once and in order, or vanishes if no socket has its address")]
    static bind(address: SocketAddress): IoResult<UdpSocket> {
        var (status, state) = __simulated() ? _simulated_socket(_network_bind(address)) : _real_socket(__datagram_bind(address._packed()));
        if (status < 0) { return _address_failure<UdpSocket>(status, address); }
        var made = UdpSocket();
        made._socket.state = state;
        return IoResult<UdpSocket>.Ok(made);
    }

    connect(address: SocketAddress): IoResult<void> {
        _peer = _some(address);
        return _io_done(!is_open() ? _BAD_HANDLE : __simulated() ? 0 : __datagram_connect(_socket.state.handle, address._packed()));
    }

    send(data: u8[]): IoResult<ulong> { return _peer ? send_to(data, _peer.value()) : _io_failure<ulong>(_NO_DESTINATION); }

    send_to(data: u8[], address: SocketAddress): IoResult<ulong> {
        var bytes = _text_of(data);
        if (!is_open() || data.count > _LARGEST_DATAGRAM) { return _io_failure<ulong>(is_open() ? _TOO_LONG : _BAD_HANDLE); }
        if (__simulated()) { return _io_count(_network_send(_socket.state.endpoint.local, address, bytes, "")); }
        return _io_count(_socket._until_done(true, write_timeout(), (handle) => __datagram_send(handle, bytes, address._packed())));
    }

    receive(buffer: u8[], max: ulong): IoResult<ulong> { return IoResult<ulong>.Ok((receive_from(buffer, max)?).0); }

    receive_from(buffer: u8[], max: ulong): IoResult<(ulong, SocketAddress)> {
        var (status, got) = (is_open() ? 0 as long : _BAD_HANDLE, _Datagram());
        if (max > 0) { (status, got) = __simulated() ? _receive_simulated() : _receive_real(max.min(_LARGEST_DATAGRAM + 20)); }
        _io_done(status)?;
        return IoResult<(ulong, SocketAddress)>.Ok((_append_text(buffer, _text_before(got.bytes, max)) as ulong, got.sender));
    }

    set_read_timeout(milliseconds: ulong): IoResult<void> { return _socket.set_timeouts(milliseconds, write_timeout()); }
    set_write_timeout(milliseconds: ulong): IoResult<void> { return _socket.set_timeouts(read_timeout(), milliseconds); }
    read_timeout(): ulong { return _socket.state.read_timeout; }
    write_timeout(): ulong { return _socket.state.write_timeout; }

    local_address(): IoResult<SocketAddress> { return _socket.state.address(false); }
    is_open(): bool { return _socket.state.open; }
    close(): IoResult<void> { return _io_done(_socket.give_up().close()); }

    _receive_real(max: ulong): (long, _Datagram) {
        var (packet, got) = (Array<u8>(), _Datagram());
        var size = _socket._until_done(false, read_timeout(), (handle) => __datagram_receive(handle, packet._items, max));
        if (size >= 0) {
            got.bytes = _text_before(_text_of(packet), size);
            var sender = _text_after(_text_of(packet), size);
            if (__text_size(sender) > _PATH_PADDING) {
                got.path = _text_before(sender, __text_size(sender) - _PATH_PADDING);
            } else {
                got.sender = SocketAddress._unpacked(sender);
            }
        }
        return (size, got);
    }

    _receive_simulated(): (long, _Datagram) {
        var timer = _timer_for(read_timeout());
        while (is_open()) {
            var (status, got) = _socket._when_ready<_Datagram>(_network, _Receiving(_socket.state.endpoint.local), timer);
            var stranger = status == 0 && _peer && !(_peer.value() == got.sender);
            if (status != _WOULD_BLOCK && !stranger) { return (status, got); }
        }
        return (_BAD_HANDLE as long, _Datagram());
    }
}

[Value]
struct _Datagram {
    var bytes: __text;
    var sender: SocketAddress;
    var path: __text; # of a Unix socket that sent it
}

struct _Mailbox {
    var address: SocketAddress;
    var waiting: _Datagram[] = Array<_Datagram>();
    var closed: bool; # a Unix socket's stays, so that no later one gets what is meant for it
}

[Value]
struct _Receiving {
    var address: SocketAddress;

    construct(address: SocketAddress) { this.address = address; }

    is_ready(network: _Network): bool {
        var box = network.mailbox(address);
        return box !== __null && !box.waiting.is_empty;
    }

    perform(cell: __cell<_Network>, network: _Network): (long, _Datagram, _Letter) {
        return (0, network.mailbox(address).waiting.remove_at(0), __null);
    }

    note(got: _Datagram) { __note(got.bytes); }
}

extend _Network {
    # Null if no socket gets the datagrams to an address. This guards an action, so it must not iterate over the array.
    mailbox(address: SocketAddress): _Mailbox {
        if (mailboxes === __null) { return __null; }
        for (var i in 0..mailboxes.count) {
            var box = mailboxes[i];
            if (_covers(box.address, address) || _covers(address, box.address)) { return box; }
        }
        return __null;
    }

    # Gives the port.
    bind(address: SocketAddress): long {
        if (address._port == 0) {
            address._port = _FIRST_LISTENER_PORT;
            while (mailbox(address) !== __null) { address._port++; }
        }
        if (mailbox(address) !== __null) { return _ADDRESS_IN_USE; }
        if (mailboxes === __null) { mailboxes = Array<_Mailbox>(); }
        var box = _Mailbox();
        box.address = address;
        mailboxes.append(box);
        return address._port;
    }

    unbind(address: SocketAddress) {
        var gone = mailbox(address);
        gone.closed = true;
        gone.waiting.clear();
        if (!_stands_for_path(address)) { mailboxes.retain((box) => box !== gone); }
    }
}

_network_bind(address: SocketAddress): (long, _Endpoint) {
    var made = _Endpoint();
    if (!_is_local(address._address)) { return (_ADDRESS_NOT_AVAILABLE, made); }
    var port = __enter(_network).bind(address);
    __leave(_network, 3);
    made.local = SocketAddress(address._address, port);
    made.datagrams = true;
    return (port, made);
}

_network_unbind(address: SocketAddress) {
    __enter(_network).unbind(address);
    __leave(_network, 3);
}

_network_send(own: SocketAddress, to: SocketAddress, bytes: __text, path: __text): long {
    if (!_is_local(to._address)) { return _UNREACHABLE; }
    var (sent, woken) = (_Datagram(), __default<_Letter>());
    sent.bytes = bytes;
    sent.sender = own;
    sent.path = path;
    var status = __text_size(bytes) as long;
    if (own._address.is_unspecified()) { sent.sender._address = to.is_v6() ? IpAddress.loopback_v6() : IpAddress.loopback_v4(); }
    {
        var network = __enter(_network);
        var box = network.mailbox(to);
        if (box !== __null && box.closed) {
            status = _REFUSED;
        } else if (box !== __null) {
            box.waiting.append(sent);
            woken = _signal(_network, network.parked, 0, true);
        }
    }
    __leave(_network, 3);
    __note(bytes);
    _wake_later(woken);
    return status;
}
