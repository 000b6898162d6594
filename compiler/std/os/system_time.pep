# SystemTime: the calendar's clock, in nanoseconds since 1970.

[__Intrinsic] __wall_clock(): long {}

# A simulated run starts at 2020-01-01 00:00 UTC.
const _SIMULATED_START: long = 1577836800000000000;

[Value]
export struct SystemTime {
    var _nanoseconds: long;

    static now(): SystemTime { return from_unix_nanoseconds(__simulated() ? _SIMULATED_START + (__now() as long) : __wall_clock()); }

    static from_unix_nanoseconds(nanoseconds: long): SystemTime {
        var made = SystemTime();
        made._nanoseconds = nanoseconds;
        return made;
    }

    static from_unix_seconds(seconds: long): SystemTime { return from_unix_nanoseconds(seconds * 1000000000); }

    unix_seconds(): long { return _whole(1000000000); }
    unix_milliseconds(): long { return _whole(1000000); }
    unix_nanoseconds(): long { return _nanoseconds; }

    duration_since(earlier: SystemTime): Duration? {
        if (earlier._nanoseconds > _nanoseconds) { return Optional<Duration>.Empty; }
        return _some(Duration.from_nanoseconds(_since_earliest() - earlier._since_earliest()));
    }

    elapsed(): Duration? { return now().duration_since(this); }

    +(duration: Duration): SystemTime { return _after_earliest(_since_earliest() + duration.nanoseconds()); }
    -(duration: Duration): SystemTime { return _after_earliest(_since_earliest() - duration.nanoseconds()); }

    compare(other: SystemTime): int { return _nanoseconds.compare(other._nanoseconds); }

    # Rounded towards the past.
    _whole(unit: long): long { return _nanoseconds / unit - (_nanoseconds % unit < 0 ? 1 : 0); }

    # From the earliest time that there is, so that every span fits.
    _since_earliest(): ulong { return (_nanoseconds as ulong) ^ 0x8000000000000000; }
    static _after_earliest(span: ulong): SystemTime { return from_unix_nanoseconds((span ^ 0x8000000000000000) as long); }
}

export extend SystemTime with Comparable;
