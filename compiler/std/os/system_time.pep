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

    unix_seconds(): long { return _nanoseconds / 1000000000; }
    unix_milliseconds(): long { return _nanoseconds / 1000000; }
    unix_nanoseconds(): long { return _nanoseconds; }
}
