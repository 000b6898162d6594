# Conversions between Strings and encoded bytes.

export struct Utf8 {
    static encode(text: String): u8[] { return text.bytes(); }

    static decode(bytes: u8[]): String? { return is_valid(bytes) ? _some(_decode_lossy(bytes)) : Optional<String>.Empty; }
    static decode_lossy(bytes: u8[]): String { return _decode_lossy(bytes); }
    static is_valid(bytes: u8[]): bool { return !_find_invalid(bytes); }

    static find_invalid(value: String): ulong? { return _find_invalid(value.bytes()); }

    static code_point_at(value: String, offset: ulong): (uint, ulong) {
        if (offset >= value.size) { __fail("Utf8.code_point_at offset out of bounds"); }
        var (point, size) = _read_utf8(_part(value._text, offset, value.size.min(offset + 4)).bytes(), 0);
        if (point == -1) { __fail("Utf8.code_point_at found invalid UTF-8"); }
        return (point, size);
    }

    static append_code_point(out: u8[], code_point: uint) {
        if (code_point > 0x10ffff || _is_surrogate(code_point)) { __fail("Utf8.append_code_point needs a Unicode scalar value"); }
        if (code_point <= 0x7f) {
            out.append(code_point);
            return;
        }
        var more = 1 + (code_point > 0x7ff) + (code_point > 0xffff);
        out.append((0xff80 >> more) | (code_point >> (6 * more)));
        while (more > 0) {
            more--;
            out.append(0x80 | ((code_point >> (6 * more)) & 0x3f));
        }
    }
}

export struct Utf16 {
    static encode(text: String, big_endian: bool = false): u8[] {
        var bytes = Array<u8>();
        for (var point in _utf8_code_points(text.bytes())) {
            if (point > 0xffff) {
                _append_unit(bytes, 0xd800 + ((point - 0x10000) >> 10), big_endian);
                _append_unit(bytes, 0xdc00 + (point & 0x3ff), big_endian);
            } else {
                _append_unit(bytes, point, big_endian);
            }
        }
        return bytes;
    }

    static decode(bytes: u8[], big_endian: bool = false): String? { return _strictly(_utf16_code_points(bytes, big_endian)); }

    static decode_lossy(bytes: u8[], big_endian: bool = false): String {
        return _from_code_points(_utf16_code_points(bytes, big_endian));
    }
}

export struct Ascii {
    static is_ascii(text: String): bool { return text.size == text.length; }

    static encode(text: String): u8[]? {
        if (!is_ascii(text)) { return Optional<u8[]>.Empty; }
        return _some(text.bytes());
    }

    static encode_lossy(text: String): u8[] {
        var bytes = Array<u8>();
        for (var point in _utf8_code_points(text.bytes())) { bytes.append(point > 0x7f ? '?' : point); }
        return bytes;
    }

    static decode(bytes: u8[]): String? { return _strictly(_ascii_code_points(bytes)); }
    static decode_lossy(bytes: u8[]): String { return _from_code_points(_ascii_code_points(bytes)); }
}

# In what follows, the code point -1 stands for an invalid sequence.

_is_surrogate(point: int): bool { return point >= 0xd800 && point <= 0xdfff; }

_from_code_points(points: int[]): String {
    var bytes = Array<u8>();
    for (var point in points) { Utf8.append_code_point(bytes, point == -1 ? 0xfffd : point); }
    return _string_of_bytes(bytes);
}

_strictly(points: int[]): String? {
    if (points.contains(-1)) { return Optional<String>.Empty; }
    return _some(_from_code_points(points));
}

_ascii_code_points(bytes: u8[]): int[] {
    var points = Array<int>();
    for (var b in bytes) { points.append(b.is_ascii() ? b : -1); }
    return points;
}

_append_unit(bytes: u8[], unit: ushort, big_endian: bool) {
    if (big_endian) { unit = unit.swap_bytes(); }
    bytes.append(unit);
    bytes.append(unit >> 8);
}

_read_unit(bytes: u8[], at: ulong, big_endian: bool): int {
    if (at + 2 > bytes.count) { return -1; }
    var unit: ushort = bytes[at] | (bytes[at + 1] << 8);
    return big_endian ? unit.swap_bytes() : unit;
}

_utf16_code_points(bytes: u8[], big_endian: bool): int[] {
    var points = Array<int>();
    var at: ulong = 0;
    while (bytes.count > at) {
        var unit = _read_unit(bytes, at, big_endian);
        var following = _read_unit(bytes, at + 2, big_endian);
        at += 2;
        if (unit >> 10 == 0x36 && following >> 10 == 0x37) {
            points.append(0x10000 + ((unit & 0x3ff) << 10) + (following & 0x3ff));
            at += 2;
        } else {
            points.append(_is_surrogate(unit) ? -1 : unit);
        }
    }
    return points;
}

_utf8_code_points(bytes: u8[]): int[] {
    var points = Array<int>();
    var at: ulong = 0;
    while (at != bytes.count) {
        var (point, size) = _read_utf8(bytes, at);
        points.append(point);
        at += size;
    }
    return points;
}
