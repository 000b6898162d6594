# The methods of the integer types. Each works at its receiver's width.

trait _Integer {
    wrapping_add(other: this): this { return _add(this, other).0; }
    wrapping_sub(other: this): this { return _subtract(this, other).0; }
    wrapping_mul(other: this): this { return _multiply(this, other).0; }
    overflowing_add(other: this): (this, bool) { return _add(this, other); }
    overflowing_sub(other: this): (this, bool) { return _subtract(this, other); }
    overflowing_mul(other: this): (this, bool) { return _multiply(this, other); }
    checked_add(other: this): this? { return _checked(_add(this, other)); }
    checked_sub(other: this): this? { return _checked(_subtract(this, other)); }
    checked_mul(other: this): this? { return _checked(_multiply(this, other)); }
    saturating_add(other: this): this { return _saturated(_add(this, other), other > 0); }
    saturating_sub(other: this): this { return _saturated(_subtract(this, other), 0 > other); }
    saturating_mul(other: this): this { return _saturated(_multiply(this, other), (this > 0) == (other > 0)); }

    count_ones(): int { return __count_ones(_bits(this)); }
    count_zeros(): int { return _width(this) - this.count_ones(); }
    leading_zeros(): int { return __leading_zeros(_bits(this)) - (64 - _width(this)); }
    trailing_zeros(): int { return _trailing_zeros(this); }
    swap_bytes(): this { return _reverse_groups(this, 8); }
    reverse_bits(): this { return _reverse_groups(this, 1); }
    rotate_left(n: int): this { return _rotate_left(this, n); }
    rotate_right(n: int): this { return _rotate_left(this, -(n % 64)); }
}

export extend char with _Integer, Comparable, ToString {
    static parse(text: String, base: int = 10): char? { return _parse_integer<char>(text, base); }
    compare(other: char): int { return _order(this, other); }
    to_string(): String { return _integer_text(this); }
    abs(): char { return _abs(this); }
}

export extend short with _Integer, Comparable, ToString {
    static parse(text: String, base: int = 10): short? { return _parse_integer<short>(text, base); }
    compare(other: short): int { return _order(this, other); }
    to_string(): String { return _integer_text(this); }
    abs(): short { return _abs(this); }
}

export extend int with _Integer, Comparable, ToString {
    static parse(text: String, base: int = 10): int? { return _parse_integer<int>(text, base); }
    compare(other: int): int { return _order(this, other); }
    to_string(): String { return _integer_text(this); }
    abs(): int { return _abs(this); }
}

export extend long with _Integer, Comparable, ToString {
    static parse(text: String, base: int = 10): long? { return _parse_integer<long>(text, base); }
    compare(other: long): int { return _order(this, other); }
    to_string(): String { return _integer_text(this); }
    abs(): long { return _abs(this); }
}

export extend byte with _Integer, Comparable, ToString {
    static parse(text: String, base: int = 10): byte? { return _parse_integer<byte>(text, base); }
    compare(other: byte): int { return _order(this, other); }
    to_string(): String { return _integer_text(this); }
}

export extend ushort with _Integer, Comparable, ToString {
    static parse(text: String, base: int = 10): ushort? { return _parse_integer<ushort>(text, base); }
    compare(other: ushort): int { return _order(this, other); }
    to_string(): String { return _integer_text(this); }
}

export extend uint with _Integer, Comparable, ToString {
    static parse(text: String, base: int = 10): uint? { return _parse_integer<uint>(text, base); }
    compare(other: uint): int { return _order(this, other); }
    to_string(): String { return _integer_text(this); }
}

export extend ulong with _Integer, Comparable, ToString {
    static parse(text: String, base: int = 10): ulong? { return _parse_integer<ulong>(text, base); }
    compare(other: ulong): int { return _order(this, other); }
    to_string(): String { return _integer_text(this); }
}

export extend bool with ToString {
    to_string(): String {
        if (this) { return "true"; }
        return "false";
    }
}

_width<T>(value: T): int { return sizeof<T>() * 8; }

# The value's own bits, with zeros above them.
_bits<T>(value: T): ulong { return (value as ulong) & (~(0 as ulong) >> (64 - _width(value))); }

_signed<T>(): bool {
    var ones: T = -1;
    return 0 > ones;
}

_least<T>(): T {
    if (_signed<T>()) { return (1 as ulong) << (sizeof<T>() * 8 - 1); }
    return 0;
}

_greatest<T>(): T { return ~_least<T>(); }

# These three give the wrapped result, and whether it differs from the true one.
[Unsafe("overflow")]
_add<T>(a: T, b: T): (T, bool) {
    var wrapped: T = a + b;
    return (wrapped, (a > wrapped) != (0 > b));
}

[Unsafe("overflow")]
_subtract<T>(a: T, b: T): (T, bool) {
    var wrapped: T = a - b;
    return (wrapped, (wrapped > a) != (0 > b));
}

[Unsafe("overflow")]
_multiply<T>(a: T, b: T): (T, bool) {
    var wrapped: T = a * b;
    if (a == 0) { return (wrapped, false); }
    var limit: T = (0 > a) != (0 > b) ? _least<T>() : _greatest<T>();
    return (wrapped, _magnitude(b) > _magnitude(limit) / _magnitude(a));
}

_checked<T>(result: (T, bool)): T? {
    if (result.1) { return Optional<T>.Empty; }
    return _some(result.0);
}

_saturated<T>(result: (T, bool), upward: bool): T {
    if (!result.1) { return result.0; }
    return upward ? _greatest<T>() : _least<T>();
}

_abs<T>(value: T): T {
    if (value == _least<T>()) { __fail("integer overflow in abs"); }
    return _magnitude(value);
}

_trailing_zeros<T>(value: T): int {
    if (value == 0) { return _width(value); }
    return __count_ones(_bits(value) ^ (_bits(value) - 1)) - 1;
}

_reverse_groups<T>(value: T, size: int): T {
    var rest = _bits(value);
    var reversed: ulong = 0;
    var left = _width(value);
    while (left > 0) {
        reversed = (reversed << size) | (rest & ((1 << size) - 1));
        rest >>= size;
        left -= size;
    }
    return reversed;
}

_rotate_left<T>(value: T, n: int): T {
    var by = n & (_width(value) - 1);
    if (by == 0) { return value; }
    return (_bits(value) << by) | (_bits(value) >> (_width(value) - by));
}

_parse_integer<T>(text: String, base: int): T? {
    _require_base(base);
    var negative = _signed<T>() && text.starts_with("-");
    var first = (negative || text.starts_with("+")) as ulong;
    if (first == text.size) { return Optional<T>.Empty; }
    var limit = _magnitude(negative ? _least<T>() : _greatest<T>());
    var magnitude: ulong = 0;
    for (var i in first..text.size) {
        var digit = _digit(text.byte_at(i));
        if (digit >= base || magnitude > (limit - digit) / base) { return Optional<T>.Empty; }
        magnitude = magnitude * base + digit;
    }
    return Optional<T>.Value(negative ? (~magnitude).wrapping_add(1) : magnitude);
}

_require_base(base: int) {
    if (2 > base || base > 36) { __fail("the base must be from 2 to 36"); }
}
