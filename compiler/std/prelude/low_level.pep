# The compiler's builtins that packages call, and the private helpers of the official
# prelude that the official modules do.

[__Intrinsic] export __is_pod<T>(): bool {}

export __address<T>(value: T): ulong { return hash(value); }

export __wrapping_add<T, U>(lhs: T, rhs: U): T { return _add<T>(lhs, rhs).0; }
export __wrapping_sub<T, U>(lhs: T, rhs: U): T { return _subtract<T>(lhs, rhs).0; }
export __wrapping_mul<T, U>(lhs: T, rhs: U): T { return _multiply<T>(lhs, rhs).0; }
export __add_overflows<T, U>(lhs: T, rhs: U): bool { return _add<T>(lhs, rhs).1; }
export __sub_overflows<T, U>(lhs: T, rhs: U): bool { return _subtract<T>(lhs, rhs).1; }
export __mul_overflows<T, U>(lhs: T, rhs: U): bool { return _multiply<T>(lhs, rhs).1; }

# The digit's value, or -1.
export _pep_hex_digit(c: int): int { return (c as byte) == c && _digit(c) < 16 ? _digit(c) : -1; }

[__Assumes("_pep_live_allocs() is 0: allocations are not counted")]
export _pep_live_allocs(): long { return 0; }
