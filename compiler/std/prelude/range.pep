# Range, which a..b and a..>b build.

# How far an iterator has come.
enum _Progress: u8 { Before, During, After }

[Value]
export struct Range<T> {
    var start: T;
    var end: T;
    var inclusive: bool;
    var _position: T;
    var _progress: _Progress;

    construct(start: T, end: T, inclusive: bool = false) {
        this.start = start;
        this.end = end;
        this.inclusive = inclusive;
    }

    var is_empty: bool { get { return !contains(start); } }

    contains(value: T): bool { return start <= value && (value < end || (inclusive && value == end)); }

    next(): bool {
        if (_progress == _Progress.Before) {
            _position = start;
        } else if (_progress == _Progress.During && _position < end) {
            _position++;
        } else {
            _progress = _Progress.After;
            return false;
        }
        _progress = contains(_position) ? _Progress.During : _Progress.After;
        return _progress == _Progress.During;
    }

    current(): T {
        _require_current(_progress, "Range");
        return _position;
    }
}

export extend Range<T> with Iterator<T>;

_require_current(progress: _Progress, iterator: __text) {
    if (progress == _Progress.Before) { __fail(__text_concat(iterator, ".current() before next()")); }
    if (progress == _Progress.After) { __fail(__text_concat(iterator, ".current() past the end")); }
}
