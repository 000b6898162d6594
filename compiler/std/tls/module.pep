# A stand-in for TLS. Over simulated sockets, the handshake is one exchange that chooses the
# protocol, and plain text follows. Over real ones nothing can be made, so nothing is ever
# sent in the clear.

import io;

[Shared]
export struct TlsConnector {
    const _settings: _TlsSettings = _TlsSettings();

    construct(context: __ptr<void>) {}

    static create(): IoResult<TlsConnector> { return _if_simulated(TlsConnector(__null)); }

    add_root_certificate(path: Path): IoResult<void> { return _settings.add_root(); }
    set_identity(certificate_chain: Path, private_key: Path): IoResult<void> { return _if_simulated<void>(); }
    set_protocols(protocols: String[]): IoResult<void> { return _settings.set(protocols); }

    connect(stream: TcpStream, host: String): IoResult<TlsStream> {
        var secured = _if_simulated(TlsStream(stream))?;
        if (_is_loopback_name(host) && !_settings.has_root()) {
            secured.write_all([_ALERT, 0, 0]);
            return _io_refusal<TlsStream>(_BAD_PROTOCOL, "certificate verify failed");
        }
        secured._send_names(_settings.protocols())?;
        secured._chosen = secured._receive_names()?;
        return IoResult<TlsStream>.Ok(secured);
    }

    connect_host(host: String, port: u16): IoResult<TlsStream> { return connect(TcpStream.connect_host(host, port)?, host); }
}

[Shared]
export struct TlsAcceptor {
    const _settings: _TlsSettings = _TlsSettings();

    construct(context: __ptr<void>) {}

    static create(certificate_chain: Path, private_key: Path): IoResult<TlsAcceptor> { return _if_simulated(TlsAcceptor(__null)); }

    require_client_certificate(roots: Path): IoResult<void> { return _if_simulated<void>(); }
    set_protocols(protocols: String[]): IoResult<void> { return _settings.set(protocols); }

    accept(stream: TcpStream): IoResult<TlsStream> {
        var secured = _if_simulated(TlsStream(stream))?;
        var offered = secured._receive_names()?;
        var known = _settings.protocols();
        for (var name in known) {
            if (secured._chosen.is_empty && offered.contains(name)) { secured._chosen.append(name); }
        }
        if (secured._chosen.is_empty && !offered.is_empty && !known.is_empty) {
            stream.shutdown_write();
            return _io_refusal<TlsStream>(_BAD_PROTOCOL, "no application protocol");
        }
        secured._send_names(secured._chosen)?;
        return IoResult<TlsStream>.Ok(secured);
    }
}

[NotCopyable("owns a TLS connection and cannot be copied")]
export struct TlsStream {
    const _tcp: TcpStream;
    var _chosen: String[] = Array<String>();

    [__Assumes("TLS passes plain text, and trusts every certificate, but that of localhost only once a root was added")]
    construct(tcp: TcpStream) { _tcp = tcp; }

    protocol(): String? { return _chosen.is_empty || !is_open() ? Optional<String>.Empty : _some(_chosen[0].copy()); }

    read(buffer: u8[], max: ulong): IoResult<ulong> { return _tcp.read(buffer, max); }
    read_exact(buffer: u8[], count: ulong): IoResult<void> { return _tcp.read_exact(buffer, count); }
    write(data: u8[]): IoResult<ulong> { return _tcp.write(data); }
    write_all(data: u8[]): IoResult<void> { return _tcp.write_all(data); }
    write_all(text: String): IoResult<void> { return _tcp.write_all(text); }

    shutdown(): IoResult<void> { return _tcp.shutdown_write(); }
    is_open(): bool { return _tcp.is_open(); }
    close(): IoResult<void> { return _tcp.close(); }

    # A message of the handshake is a mark, a size of two bytes, and a name on each line.
    _send_names(names: String[]): IoResult<void> {
        var body = "\n".join(names).bytes();
        return write_all([_HANDSHAKE, body.count >> 8, body.count] + body);
    }

    _receive_names(): IoResult<String[]> {
        var (head, body) = (Array<u8>(), Array<u8>());
        read_exact(head, 3)?;
        if (head[0] == _ALERT) { return _io_refusal<String[]>(_BAD_PROTOCOL, "the peer does not trust the certificate"); }
        if (head[0] != _HANDSHAKE) { return _io_refusal<String[]>(_BAD_PROTOCOL, "the peer does not speak TLS"); }
        read_exact(body, head[1] * 256 + head[2])?;
        return IoResult<String[]>.Ok(_string_of_bytes(body).lines());
    }
}

export extend TlsStream with Reader, Writer;

const _ALERT: u8 = 21;
const _HANDSHAKE: u8 = 22;
const _BAD_PROTOCOL = -71;

# No public authority signs a certificate for these.
_is_loopback_name(host: String): bool {
    if (IpAddress.parse(host) is Ok(address)) { return address.is_loopback(); }
    return host.lower() == "localhost";
}

_if_simulated<T>(made: T): IoResult<T> {
    if (__simulated()) { return IoResult<T>.Ok(made); }
    return _io_refusal<T>(_NOT_SUPPORTED, "a program that pepcheck builds has no TLS");
}

struct _Offer {
    var names: __text;
    var has_root: bool;
}

[Shared]
struct _TlsSettings {
    const offer: __cell<_Offer> = __cell_new(_Offer());

    set(protocols: String[]): IoResult<void> {
        var valid = !protocols.is_empty;
        for (var name in protocols) { valid = valid && !name.is_empty && name.size <= 255; }
        if (!valid) { return _io_refusal<void>(_INVALID, "ALPN needs at least one protocol, each of 1 to 255 bytes"); }
        var names = _frozen("\n".join(protocols)._text);
        __enter(offer).names = names;
        __leave(offer, 0);
        return IoResult<void>.Ok;
    }

    add_root(): IoResult<void> {
        __enter(offer).has_root = true;
        __leave(offer, 0);
        return _if_simulated<void>();
    }

    has_root(): bool {
        var added = __enter(offer).has_root;
        __leave(offer, 0);
        return added;
    }

    protocols(): String[] {
        var names = __enter(offer).names;
        __leave(offer, 0);
        return __string(names).lines();
    }
}
