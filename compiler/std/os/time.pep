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
    -(other: Duration): Duration { return from_nanoseconds(_nanoseconds - other._nanoseconds); }
    *(factor: ulong): Duration { return from_nanoseconds(_nanoseconds * factor); }
    /(divisor: ulong): Duration { return from_nanoseconds(_nanoseconds / divisor); }

    compare(other: Duration): int { return _nanoseconds.compare(other._nanoseconds); }

    to_string(): String { return $"{_nanoseconds}ns"; }
}

export extend Duration with Comparable, ToString;

[Value]
export struct Instant {
    var _since_start: Duration;

    static now(): Instant { return Instant() + Duration.from_nanoseconds(__now()); }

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
