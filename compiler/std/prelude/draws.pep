# What a real run leaves to chance, or to the allocator, is a choice under a
# deterministic scheduler: random numbers, identity hashes and the order of hash
# collections. Where there are too many values to try, a few stand for all, and
# the report says which (explore/draws.go).

[__Intrinsic] __draws(): bool {}

# Whether the scheduler may end a wait spuriously.
[__Intrinsic] __restless(): bool {}
[__Intrinsic] __unique(): ulong {}

# Any number below count; 0 where nothing is drawn.
_draw(count: ulong): ulong { return count > 1 && __draws() ? __choose(count as int) as ulong : 0; }

# Tells reports what the latest draw was for, or what it gave.
_noted(value: ulong, about: __text): ulong {
    __note(about);
    return value;
}

_shown<T>(value: T): T {
    __note(value);
    return value;
}

# A multiple of every number up to 16, of 1,000 and of 1,024: of most divisors that programs use.
const _COMMON_DIVISORS: ulong = 1153152000;

# A value that no other draw gives. It is in one of the four quarters of the range,
# and by quarter leaves 0, 1, 2 or the greatest remainder with a common divisor.
[Unsafe("overflow")]
_draw_wide(): ulong {
    var quarter = _draw(4);
    var value = (quarter << 62) + (__unique() >> 2);
    return value - value % _COMMON_DIVISORS + (quarter == 3 ? _COMMON_DIVISORS - 1 : quarter);
}

# Any number below a count of up to 256. Of more, the two least, the two greatest and
# four between, with other remainders; and of over 2^20, a wide value.
_draw_below(count: ulong): ulong {
    if (256 >= count) { return _draw(count); }
    if (count > 1048576) {
        var wide = _draw_wide();
        return (wide >> 62) * (count / 4) + wide % (count / 4);
    }
    var pick = _draw(8);
    if (2 > pick) { return pick; }
    return pick > 5 ? count - (8 - pick) : (pick - 1) * (count / 5) + pick;
}

# A fraction near 0, below a half, above a half or near 1, that no other draw gives.
_draw_fraction(): double {
    var pick = _draw(4);
    var near = (__unique() >> 11) / 9007199254740992.0 / 1048576.0;
    if (pick == 0) { return near; }
    return (pick == 3 ? 0.999999 : pick / 3.0) + near;
}

# How objects lie in memory. Lowering makes this 0 unless the program can see a hash of one.
_draw_layout(): ulong { return __draws() ? _noted(_draw(8), "layout") : 0; }

const _layout = _draw_layout();

# The identity hash of the object with this serial number. In the first two layouts all
# hashes leave one remainder with a common divisor. Each odd layout reverses the order of the one before.
[Unsafe("overflow")]
_placed(serial: ulong): ulong {
    var spread = __hash_mix(_layout / 2, serial);
    if (_layout % 2 == 1) { spread = ~spread; }
    return 2 > _layout ? spread - spread % _COMMON_DIVISORS : spread;
}

# An order for a walk over count keys: twice the position that it starts from, plus 1 if
# it goes backwards. That is every order of up to 3 keys; of up to 8, each comes first.
_draw_order(count: ulong): ulong {
    if (2 > count) { return 0; }
    if (count == 2) { return 3 * _noted(_draw(count), "order"); }
    var starts = count.min(8);
    var pick = _noted(_draw(2 * starts), "order");
    return pick / 2 * (count - 1) / (starts - 1) * 2 + pick % 2;
}
