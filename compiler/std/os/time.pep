# Duration and Instant, in nanoseconds.

[Value]
export struct Duration {
    var _nanoseconds: ulong;

    static from_seconds(seconds: ulong): Duration { return from_nanoseconds(seconds * 1000000000); }
    static from_milliseconds(milliseconds: ulong): Duration { return from_nanoseconds(milliseconds * 1000000); }
    static from_microseconds(microseconds: ulong): Duration { return from_nanoseconds(microseconds * 1000); }

    static from_nanoseconds(nanoseconds: ulong): Duration {
        var made = Duration();
        made._nanoseconds = nanoseconds;
        return made;
    }

    seconds(): ulong { return _nanoseconds / 1000000000; }
    milliseconds(): ulong { return _nanoseconds / 1000000; }
    microseconds(): ulong { return _nanoseconds / 1000; }
    nanoseconds(): ulong { return _nanoseconds; }
    seconds_fraction(): double { return _nanoseconds / 1e9; }
    is_zero(): bool { return _nanoseconds == 0; }

    +(other: Duration): Duration { return from_nanoseconds(_nanoseconds + other._nanoseconds); }
    *(times: ulong): Duration { return from_nanoseconds(_nanoseconds * times); }
    /(parts: ulong): Duration { return from_nanoseconds(_nanoseconds / parts); }

    -(other: Duration): Duration {
        if (other._nanoseconds > _nanoseconds) { __fail("a Duration cannot be negative"); }
        return from_nanoseconds(_nanoseconds - other._nanoseconds);
    }

    compare(other: Duration): int { return _nanoseconds.compare(other._nanoseconds); }

    # In the largest unit that it reaches, without trailing zeros.
    to_string(): String {
        if (is_zero()) { return "0s"; }
        var unit: ulong = 1000000000;
        var names = ["s", "ms", "µs", "ns"];
        while (unit > _nanoseconds) {
            unit /= 1000;
            names.remove_at(0);
        }
        var text = $"{_nanoseconds / unit}";
        var rest = _nanoseconds % unit;
        if (rest > 0) { text += "."; }
        while (rest > 0) {
            text += $"{rest * 10 / unit}";
            rest = rest * 10 % unit;
        }
        return text + names[0];
    }
}

export extend Duration with Comparable, ToString;

# A real clock has run since the boot. The checker knows an Instant by its being near this
# number; in a schedule of format 1 the clock starts at 0.
_origin(): ulong { return __simulated() && !__draws() ? 0 : 837461000000000000; }

[Value]
export struct Instant {
    var _since_start: Duration;

    static now(): Instant { return Instant() + Duration.from_nanoseconds(_origin() + __now()); }

    elapsed(): Duration { return now() - this; }

    -(earlier: Instant): Duration { return _since_start - earlier._since_start; }

    +(duration: Duration): Instant {
        var moved = this;
        moved._since_start = _since_start + duration;
        return moved;
    }

    -(duration: Duration): Instant { return Instant() + (_since_start - duration); }

    compare(other: Instant): int { return _since_start.compare(other._since_start); }
}

export extend Instant with Comparable;
