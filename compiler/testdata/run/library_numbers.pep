# The methods of numbers and characters, and the math module.
import math;

text<T>(value: T?): String { return value.is_value() ? to_string(value.value()) : "none"; }

classes(c: byte): String {
    var all = [
        c.is_digit(), c.is_hex_digit(), c.is_alphabetic(), c.is_alphanumeric(), c.is_upper(), c.is_lower(), c.is_whitespace(),
        c.is_blank(), c.is_punctuation(), c.is_graphic(), c.is_printable(), c.is_control(), c.is_ascii(),
    ];
    return all.iterate().fold("", (bits, set) => bits + to_string(set as int));
}

integers() {
    print($"{text(int.parse("-2147483648"))} {text(int.parse("2147483648"))} {text(byte.parse("Ff", 16))} {text(uint.parse("-0"))}"); # out: -2147483648 none 255 none
    print($"{text(long.parse("+7"))} {text(short.parse(""))} {text(char.parse("-"))} {text(ushort.parse(" 1"))} {text(ulong.parse("18446744073709551615"))}"); # out: 7 none none none 18446744073709551615
    var b: byte = 200;
    var c: char = -128;
    var top: long = 9223372036854775807;
    print($"{b.wrapping_add(100)} {b.wrapping_sub(201)} {b.wrapping_mul(2)} {top.wrapping_add(1)} {c.wrapping_mul(-1)}"); # out: 44 255 144 -9223372036854775808 -128
    print($"{text(b.checked_add(55))} {text(b.checked_add(56))} {text(c.checked_sub(1))} {text(c.checked_mul(1))} {text(top.checked_mul(2))}"); # out: 255 none none -128 none
    print($"{b.saturating_add(99)} {b.saturating_sub(201)} {c.saturating_add(-1)} {c.saturating_mul(-2)} {top.saturating_mul(-2)}"); # out: 255 0 -128 127 -9223372036854775808
    print($"{b.overflowing_add(1)} {c.overflowing_sub(-1)} {top.overflowing_sub(-1)} {b.overflowing_mul(0)}"); # out: (201, false) (-127, false) (-9223372036854775808, true) (0, false)
    var n = -5;
    print($"{n.compare(2)} {n.min(2)} {n.max(2)} {n.clamp(0, 9)} {n.abs()} {top.abs()} {c.wrapping_add(1).abs()} {(n as short).abs()}"); # out: -1 -5 2 0 5 9223372036854775807 127 5
    var bits: ushort = 0x01f0;
    var zero: uint = 0;
    print($"{c.compare(1)} {(n as short).compare(-5)} {top.compare(0)} {b.compare(1)} {bits.compare(999)} {zero.compare(0)}"); # out: -1 0 1 1 -1 0
    print($"{bits.leading_zeros()} {bits.trailing_zeros()} {bits.count_ones()} {bits.count_zeros()} {zero.leading_zeros()} {zero.trailing_zeros()} {n.count_ones()}"); # out: 7 4 5 11 32 32 31
    print($"{bits.swap_bytes():x} {bits.reverse_bits():x} {bits.rotate_left(24):x} {bits.rotate_right(5):x} {bits.rotate_left(16):x}"); # out: f001 f80 f001 800f 1f0
    print($"{classes('7')} {classes('f')} {classes('Z')} {classes('\t')} {classes('!')} {classes(200)}"); # out: 1101000001101 0111010001101 0011100001101 0000001100011 0000000011101 0000000000000
    print($"{'a'.to_upper()} {'A'.to_lower()} {c.to_upper()} {text('z'.digit_value(36))} {text('a'.digit_value())}"); # out: 65 97 -128 35 none
}

floats() {
    print($"{text(double.parse(".5"))} {text(double.parse("-1.e2"))} {text(float.parse("0.1"))} {text(double.parse("1e"))} {text(double.parse("."))} {text(double.parse("inf"))}"); # out: 0.5 -100.0 0.1 none none none
    print($"{text(double.parse("-1e309"))} {text(float.parse("4e38"))} {text(double.parse("4e38"))} {text(double.parse("1e-400"))}"); # out: none none 4e+38 0.0
    var x = -2.5;
    print($"{x.abs()} {x.floor()} {x.ceiling()} {x.truncate()} {x.round()} {x.copy_sign(1.0)} {x.multiply_add(2.0, 1.0)} {x.remainder(2.0)}"); # out: 2.5 -3.0 -2.0 -2.0 -3.0 2.5 -4.0 -0.5
    print($"{(9.0).square_root()} {(27.0).cube_root()} {(3.0).hypotenuse(4.0)} {(2.0 as float).square_root()}"); # out: 3.0 3.0 5.0 1.4142135
    var h = 0.5;
    print($"{h.sine():.3} {h.cosine():.3} {h.tangent():.3} {h.arc_sine():.3} {h.arc_cosine():.3} {h.arc_tangent():.3} {h.arc_tangent2(-1.0):.3}"); # out: 0.479 0.878 0.546 0.524 1.047 0.464 2.678
    print($"{h.hyperbolic_sine():.3} {h.hyperbolic_cosine():.3} {h.hyperbolic_tangent():.3}"); # out: 0.521 1.128 0.462
    print($"{h.arc_hyperbolic_sine():.3} {(2.0).arc_hyperbolic_cosine():.3} {h.arc_hyperbolic_tangent():.3}"); # out: 0.481 1.317 0.549
    print($"{h.exponential():.3} {h.exponential2():.3} {h.exponential_minus_one():.3}"); # out: 1.649 1.414 0.649
    print($"{h.logarithm():.3} {h.logarithm2():.3} {h.logarithm10():.3} {h.logarithm_one_plus():.3}"); # out: -0.693 -1.000 -0.301 0.405
    var nan = math.NAN;
    var far = math.INFINITY;
    print($"{nan} {-far} {nan.is_nan()} {far.is_infinite()} {nan.is_infinite()} {far.is_finite()} {h.is_finite()} {x.sign_bit()}"); # out: nan -inf true true false false true true
    print($"{h.min(nan)} {nan.max(h)} {h.max(x)} {nan.compare(far)} {nan.compare(nan)} {nan > far} {x.clamp(0.0, 1.0)}"); # out: 0.5 0.5 0.5 1 0 false 0.0
    print($"{(h as float).min(1.0)} {(h as float).max(1.0)}"); # out: 0.5 1.0
    print($"{math.PI:.4} {math.TAU:.4} {math.E:.4} {math.DOUBLE_EPSILON} {math.DOUBLE_MAX} {math.DOUBLE_MIN_POSITIVE}"); # out: 3.1416 6.2832 2.7183 2.220446049250313e-16 1.7976931348623157e+308 2.2250738585072014e-308
    print($"{math.FLOAT_EPSILON} {math.FLOAT_MAX} {math.FLOAT_MIN_POSITIVE}"); # out: 1.1920929e-07 3.4028235e+38 1.1754944e-38
}

main(): int {
    integers();
    floats();
    print($"{math.gcd(-12, 18)} {math.gcd(0, 0)} {math.lcm(-4, 6)} {math.lcm(0, 6)}"); # out: 6 0 12 0
    return 0;
}
