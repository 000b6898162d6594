# The methods of float and double.

trait _Float {
    square_root(): this { return __math("Sqrt", this, 0.0, 0.0); }
    cube_root(): this { return __math("Cbrt", this, 0.0, 0.0); }
    abs(): this { return __math("Abs", this, 0.0, 0.0); }
    floor(): this { return __math("Floor", this, 0.0, 0.0); }
    ceiling(): this { return __math("Ceil", this, 0.0, 0.0); }
    truncate(): this { return __math("Trunc", this, 0.0, 0.0); }
    round(): this { return __math("Round", this, 0.0, 0.0); }
    sine(): this { return __math("Sin", this, 0.0, 0.0); }
    cosine(): this { return __math("Cos", this, 0.0, 0.0); }
    tangent(): this { return __math("Tan", this, 0.0, 0.0); }
    arc_sine(): this { return __math("Asin", this, 0.0, 0.0); }
    arc_cosine(): this { return __math("Acos", this, 0.0, 0.0); }
    arc_tangent(): this { return __math("Atan", this, 0.0, 0.0); }
    hyperbolic_sine(): this { return __math("Sinh", this, 0.0, 0.0); }
    hyperbolic_cosine(): this { return __math("Cosh", this, 0.0, 0.0); }
    hyperbolic_tangent(): this { return __math("Tanh", this, 0.0, 0.0); }
    arc_hyperbolic_sine(): this { return __math("Asinh", this, 0.0, 0.0); }
    arc_hyperbolic_cosine(): this { return __math("Acosh", this, 0.0, 0.0); }
    arc_hyperbolic_tangent(): this { return __math("Atanh", this, 0.0, 0.0); }
    exponential(): this { return __math("Exp", this, 0.0, 0.0); }
    exponential2(): this { return __math("Exp2", this, 0.0, 0.0); }
    exponential_minus_one(): this { return __math("Expm1", this, 0.0, 0.0); }
    logarithm(): this { return __math("Log", this, 0.0, 0.0); }
    logarithm2(): this { return __math("Log2", this, 0.0, 0.0); }
    logarithm10(): this { return __math("Log10", this, 0.0, 0.0); }
    logarithm_one_plus(): this { return __math("Log1p", this, 0.0, 0.0); }
    hypotenuse(other: this): this { return __math("Hypot", this, other, 0.0); }
    copy_sign(sign: this): this { return __math("Copysign", this, sign, 0.0); }
    remainder(divisor: this): this { return __math("Remainder", this, divisor, 0.0); }
    arc_tangent2(x: this): this { return __math("Atan2", this, x, 0.0); }
    multiply_add(factor: this, addend: this): this { return __math("FMA", this, factor, addend); }

    is_nan(): bool { return this != this; }
    is_finite(): bool { return this - this == 0.0; }
    is_infinite(): bool { return !this.is_finite() && !this.is_nan(); }
    sign_bit(): bool { return __float_bits(this) >> 63 == 1; }
}

export extend double with _Float, Comparable, ToString {
    static parse(text: String): double? { return _parse_float<double>(text); }
    compare(other: double): int { return _total_order(this, other); }
    min(other: double): double { return this.is_nan() || this > other ? other : this; }
    max(other: double): double { return this.is_nan() || other > this ? other : this; }
    to_string(): String { return __string(__text_of_float(this, 64, -1)); }
}

export extend float with _Float, Comparable, ToString {
    static parse(text: String): float? { return _parse_float<float>(text); }
    compare(other: float): int { return _total_order(this, other); }
    min(other: float): float { return this.is_nan() || this > other ? other : this; }
    max(other: float): float { return this.is_nan() || other > this ? other : this; }
    to_string(): String { return __string(__text_of_float(this, 32, -1)); }
}

_total_order(a: double, b: double): int {
    if (a.is_nan() || b.is_nan()) { return (a.is_nan() as int) - (b.is_nan() as int); }
    return _order(a, b);
}

_parse_float<T>(text: String): T? {
    var start = _skip_one(text, 0, '+', '-');
    var point = _skip_digits(text, start);
    var fraction = _skip_one(text, point, '.', '.');
    var end = _skip_digits(text, fraction);
    if (point == start && end == fraction) { return Optional<T>.Empty; }
    if (_skip_one(text, end, 'e', 'E') > end) {
        var exponent = _skip_one(text, end + 1, '+', '-');
        end = _skip_digits(text, exponent);
        if (end == exponent) { return Optional<T>.Empty; }
    }
    if (end != text.size) { return Optional<T>.Empty; }
    var value: T = __parse_float(text._text, sizeof<T>() * 8);
    return value.is_finite() ? _some(value) : Optional<T>.Empty;
}

_skip_one(text: String, at: ulong, either: byte, other: byte): ulong {
    if (at < text.size && (text.byte_at(at) == either || text.byte_at(at) == other)) { return at + 1; }
    return at;
}

_skip_digits(text: String, at: ulong): ulong {
    while (at < text.size && text.byte_at(at).is_digit()) { at++; }
    return at;
}
