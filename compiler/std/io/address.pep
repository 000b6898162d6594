# IpAddress and SocketAddress, with the text forms of RFC 4291 and RFC 5952.

[Value]
export struct IpAddress {
    var _high: ulong;
    var _low: ulong; # an IPv4 address is its low 32 bits
    var _v6: bool;

    static v4(a: u8, b: u8, c: u8, d: u8): IpAddress { return _of(0, (a as ulong) << 24 | b << 16 | c << 8 | d, false); }

    static v6(a: u16, b: u16, c: u16, d: u16, e: u16, f: u16, g: u16, h: u16): IpAddress {
        return _of_groups([a, b, c, d, e, f, g, h]);
    }

    static loopback_v4(): IpAddress { return _of(0, 0x7f000001, false); }
    static loopback_v6(): IpAddress { return _of(0, 1, true); }
    static unspecified_v4(): IpAddress { return _of(0, 0, false); }
    static unspecified_v6(): IpAddress { return _of(0, 0, true); }

    static parse(text: String): IoResult<IpAddress> {
        var parsed = text.contains(":") ? _parse_v6(text) : _parse_v4(text);
        if (parsed is Value(address)) { return IoResult<IpAddress>.Ok(address); }
        return _io_refusal<IpAddress>(_INVALID, $"invalid IP address '{text}'");
    }

    is_v4(): bool { return !_v6; }
    is_v6(): bool { return _v6; }
    is_loopback(): bool { return _v6 ? _high == 0 && _low == 1 : _low >> 24 == 127; }
    is_unspecified(): bool { return _high == 0 && _low == 0; }

    to_string(): String {
        if (!_v6) { return $"{_low >> 24}.{(_low >> 16) & 255}.{(_low >> 8) & 255}.{_low & 255}"; }
        if (_unmapped().is_v4()) { return "::ffff:" + _unmapped().to_string(); }
        # The first of the longest runs of two or more zeros becomes "::".
        var (gap, gap_end, run) = (0, 0, 0);
        for (var i in 0..8) {
            run = _group(i) == 0 ? run + 1 : 0;
            if (run > 1 && run > gap_end - gap) { (gap, gap_end) = (i + 1 - run, i + 1); }
        }
        if (gap == gap_end) { return _groups(0, 8); }
        return _groups(0, gap) + "::" + _groups(gap_end, 8);
    }

    static _of(high: ulong, low: ulong, v6: bool): IpAddress {
        var made = IpAddress();
        made._high = high;
        made._low = low;
        made._v6 = v6;
        return made;
    }

    static _of_groups(groups: u16[]): IpAddress {
        var made = unspecified_v6();
        for (var group in groups) { made._shift_in(group, 16); }
        return made;
    }

    _shift_in(part: ulong, bits: int) {
        _high = _high << bits | _low >> (64 - bits);
        _low = _low << bits | part;
    }

    _group(i: int): u16 { return (i < 4 ? _high : _low) >> (48 - 16 * (i % 4)); }

    _groups(start: int, end: int): String {
        var parts = Array<String>();
        for (var i in start..end) { parts.append($"{_group(i):x}"); }
        return ":".join(parts);
    }

    # ::ffff:a.b.c.d is how an IPv6 socket names a.b.c.d.
    _mapped(): IpAddress { return _v6 ? this : _of(0, 0xffff00000000 | _low, true); }
    _unmapped(): IpAddress { return _v6 && _high == 0 && _low >> 32 == 0xffff ? _of(0, _low & 0xffffffff, false) : this; }
}

export extend IpAddress with ToString;

# A number of at most so many digits, with no sign.
_parse_digits(text: String, digits: ulong, base: int): u16? {
    if (text.size > digits || text.starts_with("+")) { return Optional<u16>.Empty; }
    return u16.parse(text, base);
}

_parse_v4(text: String): IpAddress? {
    var parts = text.split(".");
    var made = IpAddress();
    for (var part in parts) {
        var number = _parse_digits(part, 3, 10)?;
        # Elsewhere a leading zero means octal.
        if (number > 255 || part.size > 1 && part.starts_with("0")) { return Optional<IpAddress>.Empty; }
        made._shift_in(number, 8);
    }
    return parts.count == 4 ? _some(made) : Optional<IpAddress>.Empty;
}

_parse_v6(text: String): IpAddress? {
    var halves = text.split("::");
    var groups = _parse_groups(halves[0], halves.count == 1)?;
    if (halves.count == 2) {
        var rest = _parse_groups(halves[1], true)?;
        groups.append(0);
        while (groups.count + rest.count < 8) { groups.append(0); }
        groups.append_all(rest);
    }
    return halves.count <= 2 && groups.count == 8 ? _some(IpAddress._of_groups(groups)) : Optional<IpAddress>.Empty;
}

# The last two groups of an address may be written as in IPv4.
_parse_groups(text: String, last: bool): u16[]? {
    var groups = Array<u16>();
    if (text.is_empty) { return _some(groups); }
    var parts = text.split(":");
    var dotted = last && parts.last().contains(".") ? parts.pop() : "";
    for (var part in parts) { groups.append(_parse_digits(part, 4, 16)?); }
    if (!dotted.is_empty) {
        var tail = _parse_v4(dotted)?;
        groups.append(tail._low >> 16);
        groups.append(tail._low);
    }
    return _some(groups);
}

# Whatever lets a program see the port goes through port(), so that network.pep
# can ask whether the program tells ports apart.
[Value]
export struct SocketAddress {
    var _address: IpAddress;
    var _port: u16;

    construct(address: IpAddress = IpAddress(), port: u16 = 0) {
        _address = address;
        _port = port;
    }

    static parse(text: String): IoResult<SocketAddress> {
        var colon = text.rfind(":");
        if (colon >= 0) {
            var host = text.substr_bytes(0, colon);
            var bracketed = host.starts_with("[") && host.ends_with("]");
            var address = bracketed ? _parse_v6(host.substr_bytes(1, host.size - 2)) : _parse_v4(host);
            var port = _parse_digits(_part(text._text, colon + 1, text.size), 5, 10);
            if (address && port) { return IoResult<SocketAddress>.Ok(SocketAddress(address.value(), port.value())); }
        }
        return _io_refusal<SocketAddress>(_INVALID, $"invalid socket address '{text}'");
    }

    address(): IpAddress { return _address; }
    port(): u16 { return _port; }
    is_v4(): bool { return !_address._v6; }
    is_v6(): bool { return _address._v6; }

    ==(other: SocketAddress): bool { return _address == other._address && port() == other._port; }

    to_string(): String { return is_v6() ? $"[{_address}]:{port()}" : $"{_address}:{port()}"; }

    # The form that the socket intrinsics take and give.
    _packed(): __text {
        var bytes = Array<u8>();
        for (var i in (is_v6() ? 0 : 6)..9) {
            var group = i < 8 ? _address._group(i) : _port;
            bytes.append(group >> 8);
            bytes.append(group);
        }
        return _text_of(bytes);
    }

    static _unpacked(bytes: __text): SocketAddress {
        var size = __text_size(bytes) - 2;
        var address = IpAddress._of(0, 0, size == 16);
        for (var i in 0..size) { address._shift_in(__text_byte(bytes, i), 8); }
        return SocketAddress(address, __text_byte(bytes, size) << 8 | __text_byte(bytes, size + 1));
    }
}

export extend SocketAddress with ToString;

export hash<SocketAddress>(value: SocketAddress): u64 { return __hash_mix(hash(value._address), value.port()); }

# A simulated run knows one name, and asks no name server.
export resolve(host: String, port: u16): IoResult<SocketAddress[]> {
    var names = host;
    if (IpAddress.parse(host).is_err()) {
        names = __simulated() ? (host.lower() == "localhost" ? "127.0.0.1 ::1" : "") : __string(__resolve_host(host._text));
    }
    var found = Array<SocketAddress>();
    for (var name in names.split(" ")) {
        if (IpAddress.parse(name) is Ok(address)) { found.append(SocketAddress(address, port)); }
    }
    if (found.is_empty) { return _io_refusal<SocketAddress[]>(_NOT_FOUND, $"no address found for '{host}'"); }
    return IoResult<SocketAddress[]>.Ok(found);
}
