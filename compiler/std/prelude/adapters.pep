# The adapters of Iterator that regroup or look ahead.

[Value]
export struct FlatMapIterator<T, U> {
    var _outer: Iterator<Iterator<U>>;
    var _inner: Iterator<U>;
    var _progress: _Progress;

    construct(outer: Iterator<Iterator<U>>) { _outer = outer; }

    next(): bool {
        while (_progress != _Progress.After && (_inner === __null || !_inner.next())) {
            _progress = _after(_outer.next());
            _inner = _progress == _Progress.After ? __null : _outer.current();
        }
        return _progress == _Progress.During;
    }

    current(): U {
        _require_current(_progress, "FlatMapIterator");
        return _inner.current();
    }
}

[Value]
export struct TakeWhileIterator<T> {
    var _source: Iterator<T>;
    var _keep: (T) => bool;
    var _progress: _Progress;

    construct(source: Iterator<T>, keep: (T) => bool) {
        _source = source;
        _keep = keep;
    }

    next(): bool {
        _progress = _after(_progress != _Progress.After && _source.next() && _keep(_source.current()));
        return _progress == _Progress.During;
    }

    current(): T {
        _require_current(_progress, "TakeWhileIterator");
        return _source.current();
    }
}

[Value]
export struct SkipWhileIterator<T> {
    var _source: Iterator<T>;
    var _skip: (T) => bool; # null once an element has failed it

    construct(source: Iterator<T>, skip: (T) => bool) {
        _source = source;
        _skip = skip;
    }

    next(): bool {
        while (_source.next()) {
            if (!_skip || !_skip(_source.current())) {
                _skip = __null;
                return true;
            }
        }
        return false;
    }

    current(): T { return _source.current(); }
}

[Value]
export struct StepByIterator<T> {
    var _source: Iterator<T>;
    var _step: ulong;
    var _gap: ulong; # to pass over before the next element

    construct(source: Iterator<T>, step: ulong) {
        if (step == 0) { __fail("step_by step must be positive"); }
        _source = source;
        _step = step;
    }

    next(): bool {
        while (_gap > 0 && _source.next()) { _gap--; }
        _gap = _step - 1;
        return _source.next();
    }

    current(): T { return _source.current(); }
}

[Value]
export struct PeekableIterator<T> {
    var _source: Iterator<T>;
    var _ahead: T?;
    var _current: T;
    var _progress: _Progress;

    construct(source: Iterator<T>) { _source = source; }

    peek(): T? {
        if (_ahead.is_empty() && _progress != _Progress.After && _source.next()) { _ahead = _some(_source.current()); }
        return _ahead;
    }

    next(): bool {
        _progress = _after(peek().is_value());
        if (_ahead is Value(item)) { _current = item; }
        _ahead = Optional<T>.Empty;
        return _progress == _Progress.During;
    }

    current(): T {
        _require_current(_progress, "PeekableIterator");
        return _current;
    }
}

[Value]
export struct ChunksIterator<T> {
    var _source: Iterator<T>;
    var _size: ulong;
    var _chunk: T[];
    var _progress: _Progress;

    construct(source: Iterator<T>, size: ulong) {
        if (size == 0) { __fail("chunks size must be positive"); }
        _source = source;
        _size = size;
    }

    next(): bool {
        _chunk = _filled(Array<T>(), _source, _size);
        _progress = _after(!_chunk.is_empty);
        return _progress == _Progress.During;
    }

    current(): T[] {
        _require_current(_progress, "ChunksIterator");
        return _chunk;
    }
}

[Value]
export struct WindowsIterator<T> {
    var _source: Iterator<T>;
    var _size: ulong;
    var _window: T[]; # never handed out, since the next is made of it
    var _progress: _Progress;

    construct(source: Iterator<T>, size: ulong) {
        if (size == 0) { __fail("windows size must be positive"); }
        _source = source;
        _size = size;
    }

    next(): bool {
        _window = _filled(_window.is_empty ? Array<T>() : _window.slice(1, _window.count).to_array(), _source, _size);
        _progress = _after(_window.count == _size);
        return _progress == _Progress.During;
    }

    current(): T[] {
        _require_current(_progress, "WindowsIterator");
        return _window.clone();
    }
}

_filled<T>(items: T[], source: Iterator<T>, size: ulong): T[] {
    while (items.count < size && source.next()) { items.append(source.current()); }
    return items;
}

export extend FlatMapIterator<T, U> with Iterator<U>;
export extend TakeWhileIterator<T> with Iterator<T>;
export extend SkipWhileIterator<T> with Iterator<T>;
export extend StepByIterator<T> with Iterator<T>;
export extend PeekableIterator<T> with Iterator<T>;
export extend ChunksIterator<T> with Iterator<T[]>;
export extend WindowsIterator<T> with Iterator<T[]>;
