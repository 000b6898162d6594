# Constants, and functions on integers.

export const PI = 3.141592653589793;
export const TAU = 6.283185307179586;
export const E = 2.718281828459045;
export const INFINITY = __float_of_bits(0x7ff0000000000000);
export const NAN = __float_of_bits(0x7ff8000000000000);

export const DOUBLE_EPSILON = 2.220446049250313e-16;
export const DOUBLE_MAX = 1.7976931348623157e308;
export const DOUBLE_MIN_POSITIVE = 2.2250738585072014e-308;
export const FLOAT_EPSILON: float = 1.1920928955078125e-7;
export const FLOAT_MAX: float = 3.4028234663852886e38;
export const FLOAT_MIN_POSITIVE: float = 1.1754943508222875e-38;

export gcd(a: long, b: long): long {
    a = a.abs();
    b = b.abs();
    while (b != 0) { (a, b) = (b, a % b); }
    return a;
}

export lcm(a: long, b: long): long {
    if (a == 0 || b == 0) { return 0; }
    return (a / gcd(a, b)).abs() * b.abs();
}

[Deprecated("use long.parse")]
export parse_int(text: String, base: int = 10): long? { return long.parse(text, base); }
