# Reading UTF-8, where the code point -1 stands for an invalid sequence.

# A code point and its size. An invalid sequence is as long as it could have
# been the start of a valid one (Unicode, table 3-7).
_read_utf8(bytes: u8[], at: ulong): (int, ulong) {
    var lead = bytes[at];
    if (lead <= 0x7f) { return (lead, 1); }
    if (0xc2 > lead || lead > 0xf4) { return (-1, 1); }
    var size: ulong = 2 + (lead >= 0xe0) + (lead >= 0xf0);
    var point = lead & (0x7f >> size);
    var low = lead == 0xe0 ? 0xa0 : (lead == 0xf0 ? 0x90 : 0x80);
    var high = lead == 0xed ? 0x9f : (lead == 0xf4 ? 0x8f : 0xbf);
    for (var i in 1..size) {
        if (at + i == bytes.count || !_between(bytes[at + i], low, high)) { return (-1, i); }
        point = (point << 6) | (bytes[at + i] & 0x3f);
        low = 0x80;
        high = 0xbf;
    }
    return (point, size);
}

_find_invalid(bytes: u8[]): ulong? {
    var (at, count) = (0 as ulong, bytes.count);
    while (at != count) {
        if (__buffer_get(bytes._items, at) > 0x7f) {
            var (point, size) = _read_utf8(bytes, at);
            if (point == -1) { return _some(at); }
            at += size - 1;
        }
        at++;
    }
    return Optional<ulong>.Empty;
}

# Each invalid sequence becomes U+FFFD.
_decode_lossy(bytes: u8[]): String {
    var made = String();
    var (start, at) = (0 as ulong, 0 as ulong);
    while (at != bytes.count) {
        var (point, size) = _read_utf8(bytes, at);
        if (point == -1) {
            made.append(__string(__text_of_bytes(bytes._items, start, at)) + "\u{FFFD}");
            start = at + size;
        }
        at += size;
    }
    return start == at ? made : made + __string(__text_of_bytes(bytes._items, start, at));
}
