# Random numbers: xoshiro256** (Blackman and Vigna), seeded through SplitMix64.
# Under a deterministic scheduler, what has no seed is drawn instead; see prelude/draws.pep.

const _WIDE: ulong = 0;
const _FRACTION: ulong = 1;

# A link in the list of what a generator has drawn. Its copies follow the same list.
[Shared]
struct _Draw {
    var asked: ulong; # _WIDE, _FRACTION, or how many numbers there were to draw from
    var number: ulong;
    var fraction: double;
    var next: _Draw; # null until it is made

    make(asked: ulong) {
        if (asked == _FRACTION) {
            fraction = _draw_fraction();
        } else {
            number = asked == _WIDE ? _draw_wide() : _draw_below(asked);
        }
        this.asked = asked;
        next = _Draw();
    }
}

[Value]
export struct Generator {
    var _a: ulong;
    var _b: ulong;
    var _c: ulong;
    var _d: ulong;
    var _ahead: _Draw; # null unless its numbers are drawn

    construct() {
        _seed(__entropy());
        if (__draws()) { _ahead = _Draw(); }
    }

    construct(seed: ulong) { _seed(seed); }

    _seed(seed: ulong) {
        _a = _split_mix(seed, 1);
        _b = _split_mix(seed, 2);
        _c = _split_mix(seed, 3);
        _d = _split_mix(seed, 4);
    }

    var _drawn: bool { get { return _ahead !== __null; } }

    # Returns the next draw, which has its number already if a copy has asked for the same.
    _advance(asked: ulong): _Draw {
        var draw = _ahead;
        if (draw.next === __null) { draw.make(asked); }
        _ahead = draw.next;
        if (draw.asked != asked) {
            draw = _Draw();
            draw.make(asked);
        }
        return draw;
    }

    next_ulong(): ulong { return _drawn ? _shown(_advance(_WIDE).number) : _next(); }

    [Unsafe("overflow")]
    _next(): ulong {
        var drawn = (_b * 5).rotate_left(7) * 9;
        var c = _c ^ _a;
        var d = _d ^ _b;
        _a ^= d;
        _c = c ^ (_b << 17);
        _b ^= c;
        _d = d.rotate_left(45);
        return drawn;
    }

    # Rejects the draws that would favour small results.
    _below(n: ulong): ulong {
        if (_drawn) { return n > 1 ? _shown(_advance(n).number) : 0; }
        var least = (~n + 1) % n;
        var drawn = _next();
        while (least > drawn) { drawn = _next(); }
        return drawn % n;
    }

    next_int(range: Range<int>): int {
        if (range.is_empty) { __fail("random: empty range"); }
        var size = (range.end as long) - range.start + range.inclusive;
        var drawn: int = range.start + (_below(size) as long);
        return _drawn && size > 1 ? _shown(drawn) : drawn;
    }

    next_double(): double { return _drawn ? _shown(_advance(_FRACTION).fraction) : (_next() >> 11) / 9007199254740992.0; }
    next_bool(): bool { return _drawn ? _shown(_advance(2).number == 1) : _next() >> 63 == 1; }

    choose<T>(items: T[]): T {
        if (items.is_empty) { __fail("random: choose from an empty array"); }
        return items[_below(items.count)];
    }

    shuffle<T>(items: T[]) {
        var left = items.count;
        while (left > 1) {
            items.swap(left - 1, _below(left));
            left--;
        }
    }
}

# The nth output of SplitMix64 started at seed.
[Unsafe("overflow")]
_split_mix(seed: ulong, n: ulong): ulong {
    const step: ulong = 0x9e3779b97f4a7c15;
    const first: ulong = 0xbf58476d1ce4e5b9;
    const second: ulong = 0x94d049bb133111eb;
    var z = seed + n * step;
    z = (z ^ (z >> 30)) * first;
    z = (z ^ (z >> 27)) * second;
    return z ^ (z >> 31);
}

struct _Source {
    var generator: Generator = Generator();
}

[ThreadLocal]
var _thread_source: _Source;

_source(): _Source {
    if (_thread_source === __null) { _thread_source = _Source(); }
    return _thread_source;
}

export next_ulong(): ulong { return _source().generator.next_ulong(); }
export next_int(range: Range<int>): int { return _source().generator.next_int(range); }
export next_double(): double { return _source().generator.next_double(); }
export next_bool(): bool { return _source().generator.next_bool(); }
export choose<T>(items: T[]): T { return _source().generator.choose(items); }
export shuffle<T>(items: T[]) { _source().generator.shuffle(items); }

export secure_ulong(): ulong { return __draws() ? _shown(_draw_wide()) : __entropy(); }

[__Assumes("of random bytes only the first is chosen, and the others are arbitrary")]
export fill(bytes: u8[]) {
    for (var i in 0..bytes.count) {
        if (!__draws()) {
            bytes[i] = __entropy();
        } else {
            bytes[i] = i == 0 ? _draw_wide() : __unique();
        }
    }
}

export bytes(count: ulong): u8[] {
    var made = Array<u8>(count);
    made.resize(count, 0);
    fill(made);
    return made;
}
