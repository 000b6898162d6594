# Models of the C functions that only compute or allocate. It is loaded with any program
# that has an extern, and the compiler has an extern call _c_SYMBOL if that takes its arguments.

import "foreign";

[__Intrinsic] __is_terminal(descriptor: int): bool {}
[__Intrinsic] __zone_offset(seconds: long): long {}

_c_malloc(size: ulong): __ptr<void> { return _allocate(size, _UNSET); }
_c_calloc(count: ulong, size: ulong): __ptr<void> { return _allocate(count.saturating_mul(size), 0); }
_c_realloc(old: __ptr<void>, size: ulong): __ptr<void> { return _reallocate(old, size, _UNSET); }
_c_free(pointer: __ptr<void>) { _release(pointer); }

_c_memmove(target: __ptr<void>, source: __ptr<void>, size: ulong): __ptr<void> {
    _move_bytes(target, source, size);
    return target;
}

_c_memcpy(target: __ptr<void>, source: __ptr<void>, size: ulong): __ptr<void> {
    var apart = (target._offset - source._offset).abs();
    if (apart != 0 && apart < size && target._beside(source)) { __fail("memcpy between ranges that overlap"); }
    return _c_memmove(target, source, size);
}

_c_memset(target: __ptr<void>, value: int, size: ulong): __ptr<void> {
    if (size > 0) { target._put(target._span(target._offset, size), _filled(size, value & 255)); }
    return target;
}

_c_memcmp(a: __ptr<void>, b: __ptr<void>, size: ulong): int { return _difference(a._text(size), b._text(size)); }

_c_memchr(start: __ptr<void>, value: int, size: ulong): __ptr<void> {
    for (var i in 0..size) {
        if (start._byte(i) == (value as byte)) { return start + i; }
    }
    return __null;
}

_c_memmem(start: __ptr<void>, size: ulong, needle: __ptr<void>, needle_size: ulong): __ptr<void> {
    return needle_size == 0 ? start : _found(start, __text_find(start._text(size), needle._text(needle_size), 0));
}

_c_strlen(s: __ptr<void>): ulong { return __text_size(s._c_text()); }

_c_strnlen(s: __ptr<void>, most: ulong): ulong {
    var size: ulong = 0;
    while (size < most && s._byte(size) != 0) { size++; }
    return size;
}

_c_strcmp(a: __ptr<void>, b: __ptr<void>): int { return _difference(a._c_text(), b._c_text()); }

_c_strncmp(a: __ptr<void>, b: __ptr<void>, most: ulong): int {
    return _difference(a._text(_c_strnlen(a, most)), b._text(_c_strnlen(b, most)));
}

_c_strchr(s: __ptr<void>, value: int): __ptr<void> { return _c_memchr(s, value, _c_strlen(s) + 1); }
_c_strstr(s: __ptr<void>, needle: __ptr<void>): __ptr<void> { return _c_memmem(s, _c_strlen(s), needle, _c_strlen(needle)); }
_c_strcpy(target: __ptr<void>, source: __ptr<void>): __ptr<void> { return _c_memcpy(target, source, _c_strlen(source) + 1); }
_c_strdup(s: __ptr<void>): __ptr<void> { return _c_strcpy(_c_malloc(_c_strlen(s) + 1), s); }

_found(start: __ptr<void>, at: long): __ptr<void> { return at < 0 ? __pointer_at<void>(0) : start + at; }

[__Assumes("C's comparisons of bytes give -1, 0 or 1")]
_difference(a: __text, b: __text): int { return __text_compare(a, b).clamp(-1, 1); }

_c_abs(n: int): int { return n.abs(); }
_c_labs(n: long): long { return n.abs(); }
_c_llabs(n: long): long { return n.abs(); }
_c_toupper(c: int): int { return (c as byte) == c ? (c as byte).to_upper() : c; }
_c_tolower(c: int): int { return (c as byte) == c ? (c as byte).to_lower() : c; }

# Those whose results IEEE 754 fixes.
_c_sqrt(x: double): double { return __math("Sqrt", x, 0, 0); }
_c_fabs(x: double): double { return x.abs(); }
_c_floor(x: double): double { return x.floor(); }
_c_ceil(x: double): double { return __math("Ceil", x, 0, 0); }
_c_trunc(x: double): double { return __math("Trunc", x, 0, 0); }
_c_round(x: double): double { return x.round(); }
_c_fmod(x: double, y: double): double { return x % y; }

_c_abort() { __fail("abort"); }

_c_puts(s: __ptr<void>): int {
    __print(1, __text_concat(s._c_text(), "\n"));
    return _c_strlen(s) + 1;
}

[__Assumes("no stream is a terminal")]
_c_isatty(descriptor: int): int { return !__simulated() && __is_terminal(descriptor); }

[__Assumes("the local time zone is UTC")]
_c_localtime_r(moment: __ptr<long>, parts: __ptr<int>): __ptr<void> {
    return _fill_tm(parts, moment[0], __simulated() ? 0 : __zone_offset(moment[0]));
}

_c_gmtime_r(moment: __ptr<long>, parts: __ptr<int>): __ptr<void> { return _fill_tm(parts, moment[0], 0); }

# Fills a struct tm, but for tm_isdst, which is unknown, and tm_zone.
_fill_tm(parts: __ptr<int>, moment: long, offset: long): __ptr<void> {
    var second = ((moment + offset) % 86400 + 86400) % 86400;
    var days = (moment + offset - second) / 86400;
    var day = (days % 146097 + 146097) % 146097; # the calendar repeats after 400 years
    var year = 1970 + (days - day) / 146097 * 400;
    while (day >= 365 + _is_leap(year)) {
        day -= 365 + _is_leap(year);
        year++;
    }
    var (month, date) = (0, day);
    for (var length in [31, 28 + _is_leap(year), 31, 30, 31, 30, 31, 31, 30, 31, 30]) {
        if (date < length) { break; }
        date -= length;
        month++;
    }
    var fields: long[] = [second % 60, second / 60 % 60, second / 3600, date + 1, month, year - 1900, (days % 7 + 11) % 7, day, -1];
    for (var i in 0..fields.count) { parts[i] = fields[i]; }
    unsafe_cast<__ptr<long>>(parts)[5] = offset;
    return parts;
}

_is_leap(year: long): int { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }
