# The functions that need no import.

export print(text: String) { __print(1, __text_concat(text._text, "\n")); }
export print<T>(value: T) { __print(1, __text_concat(to_string(value)._text, "\n")); }

export to_string<T>(value: T): String { return value.to_string(); }

export compare<T>(a: T, b: T): int { return _order(a, b); }
export compare<String>(a: String, b: String): int { return a.compare(b); }
export compare<double>(a: double, b: double): int { return a.compare(b); }
export compare<float>(a: float, b: float): int { return a.compare(b); }

[Unsafe("overflow")]
_order<T>(a: T, b: T): int {
    # Integers do without a branch, which in a sort would be mispredicted.
    if (__is_integer<T>()) { return ((b < a) as int) - ((a < b) as int); }
    if (a < b) { return -1; }
    if (b < a) { return 1; }
    return 0;
}

export hash<T>(value: T): u64 {
    if (__is_integer<T>()) {
        return __hash_mix(0, value as u64);
    } else {
        var identity = __identity_hash(value);
        return identity != 0 && __draws() ? _placed(identity) : identity;
    }
}

export hash<bool>(value: bool): u64 { return __hash_mix(0, value as u64); }
export hash<float>(value: float): u64 { return hash(value as double); }
export hash<String>(value: String): u64 { return __text_hash(value._text); }
export hash<StringConstant>(value: StringConstant): u64 { return __text_hash(value._text); }

# The two zeros are equal, so they must hash alike.
export hash<double>(value: double): u64 { return __hash_mix(0, __float_bits(value == 0.0 ? 0.0 : value)); }

export hash<T>(value: Array<T>): u64 {
    var mixed: u64 = value.count;
    var i: ulong = 0;
    while (i < value.count) {
        mixed = __hash_mix(mixed, hash(value[i]));
        i++;
    }
    return mixed;
}

[Unsafe("overflow")]
__hash_mix(seed: u64, part: u64): u64 {
    var mixed = (seed * 31 + part + 1) * 0x2545f4914f6cdd1d;
    return mixed ^ (mixed >> 32);
}

export expect_equal<T>(actual: T, expected: T) {
    if (!(actual == expected)) { panic($"expect_equal failed\n  actual:   {actual}\n  expected: {expected}"); }
}

export expect_not_equal<T>(actual: T, unexpected: T) {
    if (actual == unexpected) { panic($"expect_not_equal failed\n  both: {actual}"); }
}

export expect_true(condition: bool) {
    if (!condition) { __fail("expect_true failed"); }
}

export expect_false(condition: bool) {
    if (condition) { __fail("expect_false failed"); }
}

__arguments(): String[] {
    var all = Array<String>();
    while (all.count < __argument_size()) { all.append(__string(__argument(all.count))); }
    return all;
}

[Deprecated("use process.arguments")]
export arguments(): String[] { return __arguments(); }

[Deprecated("use process.exit")]
export exit(code: int) { __exit(code); }
