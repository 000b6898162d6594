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

# What a map holds when it serves as a set.
[Value]
export struct _NoValue {}

# The digit's value, or -1.
export _pep_hex_digit(c: int): int { return (c as byte) == c && _digit(c) < 16 ? _digit(c) : -1; }

[__Assumes("_pep_live_allocs() is 0: allocations are not counted")]
export _pep_live_allocs(): long { return 0; }

export _pep_malloc(size: ulong): __ptr<void> { return _allocate(size, 0); }
export _pep_realloc(p: __ptr<void>, prev_size: ulong, new_size: ulong): __ptr<void> {
    var moved = _reallocate(p, new_size, 0);
    if (moved._is_real() && new_size > prev_size) { moved._put(moved._offset + prev_size, _filled(new_size - prev_size, 0)); }
    return moved;
}
export _pep_free(p: __ptr<void>) { _release(p); }

export _pep_c_strlen(s: __ptr<char>): ulong { return __text_size(s._c_text()); }
export _pep_string_from_c(s: __ptr<char>, size: ulong): String { return __string_at(s, size); }
export _pep_write_error(text: __ptr<char>) { __print(2, text._c_text()); }

[__Assumes("_pep_hash_bytes gives other hashes than the official one")]
export _pep_hash_bytes(data: __ptr<void>, length: ulong): u64 { return __text_hash(data._text(length)); }

# The lane counts of vectors, which programs write as numbers.
struct _Lanes1 { static lanes(): ulong { return 1; } }
struct _Lanes2 { static lanes(): ulong { return 2; } }
struct _Lanes4 { static lanes(): ulong { return 4; } }
struct _Lanes8 { static lanes(): ulong { return 8; } }
struct _Lanes16 { static lanes(): ulong { return 16; } }
struct _Lanes32 { static lanes(): ulong { return 32; } }
struct _Lanes64 { static lanes(): ulong { return 64; } }
