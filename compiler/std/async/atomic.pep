# Atomic: one release/acquire variable.

[Shared]
export struct Atomic<T: Shared> {
    const _value: __atomic<T>;

    construct(value: T = __default<T>()) { _value = __atomic_new(value); }

    load(): T { return __atomic_load(_value); }
    store(v: T) { __atomic_store(_value, v); }
    exchange(v: T): T { return __atomic_exchange(_value, v); }
    compare_exchange(expected: T, desired: T): bool { return __compare_exchange(_value, expected, desired); }

    fetch_add(v: T): T { if (__is_integer<T>()) { return __fetch_add(_value, v); } else { _not_an_integer(); } }
    fetch_sub(v: T): T { if (__is_integer<T>()) { return __fetch_sub(_value, v); } else { _not_an_integer(); } }
    fetch_and(v: T): T { if (__is_integer<T>()) { return __fetch_and(_value, v); } else { _not_an_integer(); } }
    fetch_or(v: T): T { if (__is_integer<T>()) { return __fetch_or(_value, v); } else { _not_an_integer(); } }
    fetch_xor(v: T): T { if (__is_integer<T>()) { return __fetch_xor(_value, v); } else { _not_an_integer(); } }

    is_lock_free(): bool { return sizeof<T>() <= 8; }
}

_not_an_integer() { __fail("Atomic: fetch operations need an integer type"); }
