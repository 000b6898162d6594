# Format specifications, as in {x:*>9.2}.

_integer_text<T>(value: T): String {
    return __string(value < 0 ? __text_of_long(value as long) : __text_of_ulong(value as ulong, 10));
}

[Unsafe("overflow")]
_magnitude<T>(value: T): ulong {
    var bits = value as ulong;
    if (value < 0) { return ~bits + 1; }
    return bits;
}

__format_integer<T>(value: T, kind: byte, plus: bool): String {
    var base = 10;
    if (kind == 'x' || kind == 'X') { base = 16; }
    if (kind == 'o') { base = 8; }
    if (kind == 'b') { base = 2; }
    var digits = __string(__text_of_ulong(_magnitude(value), base));
    if (kind == 'X') { digits = digits.upper(); }
    if (value < 0) { return "-" + digits; }
    if (plus) { return "+" + digits; }
    return digits;
}

__format_float(value: double, precision: int, plus: bool): String {
    var digits = __string(__text_of_float(value, 64, precision));
    if (plus && !digits.starts_with("-")) { return "+" + digits; }
    return digits;
}

__pad(text: String, width: ulong, align: byte, fill: String): String {
    var missing = _missing(text, width);
    var before: ulong = 0;
    if (align == '>') { before = missing; }
    if (align == '^') { before = missing / 2; }
    return fill.repeat(before) + text + fill.repeat(missing - before);
}

__pad_zeros(text: String, width: ulong): String {
    var sign = (text.starts_with("-") || text.starts_with("+")) as ulong;
    return text.substr(0, sign) + "0".repeat(_missing(text, width)) + text.substr(sign, text.size);
}

_missing(text: String, width: ulong): ulong {
    if (text.length >= width) { return 0; }
    return width - text.length;
}
