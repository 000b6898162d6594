# Iterator and its adapters. Each method works on a copy of a [Value] iterator.

export trait Iterator<T> {
    next(): bool;
    current(): T;

    [__Adapter] map<U>(transform: (T) => U): MapIterator<T, U> { return MapIterator<T, U>(this, transform); }
    [__Adapter] filter(keep: (T) => bool): FilterIterator<T> { return FilterIterator<T>(this, keep); }
    enumerate<TIndex = ulong>(): EnumerateIterator<T, TIndex> { return EnumerateIterator<T, TIndex>(this); }
    [__Adapter] zip<U>(other: Iterator<U>): ZipIterator<T, U> { return ZipIterator<T, U>(this, other); }
    take(count: ulong): TakeIterator<T> { return TakeIterator<T>(this, count); }
    skip(count: ulong): SkipIterator<T> { return SkipIterator<T>(this, count); }
    [__Adapter] chain(other: Iterator<T>): ChainIterator<T> { return ChainIterator<T>(this, other); }
    [__Adapter] flat_map<U>(transform: (T) => Iterator<U>): FlatMapIterator<T, U> { return FlatMapIterator<T, U>(this.map(transform)); }
    [__Adapter] take_while(keep: (T) => bool): TakeWhileIterator<T> { return TakeWhileIterator<T>(this, keep); }
    [__Adapter] skip_while(skip: (T) => bool): SkipWhileIterator<T> { return SkipWhileIterator<T>(this, skip); }
    step_by(step: ulong): StepByIterator<T> { return StepByIterator<T>(this, step); }
    peekable(): PeekableIterator<T> { return PeekableIterator<T>(this); }
    chunks<TElement = T>(size: ulong): ChunksIterator<TElement> { return ChunksIterator<TElement>(this, size); }
    windows<TElement = T>(size: ulong): WindowsIterator<TElement> { return WindowsIterator<TElement>(this, size); }

    to_array(): T[] {
        var rest = this;
        var items = Array<T>();
        while (rest.next()) { items.append(rest.current()); }
        return items;
    }

    to_set(): HashSet<T> { return HashSet<T>(this.to_array()); }

    to_map<K, V>(): HashMap<K, V> {
        var rest = this;
        var made = HashMap<K, V>();
        while (rest.next()) {
            var (key, value) = rest.current();
            made.insert(key, value);
        }
        return made;
    }

    join<TText = T>(separator: String): String { return separator.join(this.to_array()); }

    count(): ulong {
        var rest = this;
        var seen: ulong = 0;
        while (rest.next()) { seen++; }
        return seen;
    }

    fold<U>(initial: U, combine: (U, T) => U): U {
        var rest = this;
        while (rest.next()) { initial = combine(initial, rest.current()); }
        return initial;
    }

    reduce(combine: (T, T) => T): T? {
        var rest = this;
        if (!rest.next()) { return Optional<T>.Empty; }
        var first: T = rest.current();
        return _some(rest.fold(first, combine));
    }

    for_each(action: (T) => void) {
        var rest = this;
        while (rest.next()) { action(rest.current()); }
    }

    last(): T? {
        var rest = this;
        var latest: T?;
        while (rest.next()) { latest = _some<T>(rest.current()); }
        return latest;
    }

    find(test: (T) => bool): T? {
        var rest = this;
        while (rest.next()) {
            var item = rest.current();
            if (test(item)) { return _some(item); }
        }
        return Optional<T>.Empty;
    }

    position(test: (T) => bool): ulong? {
        var rest = this;
        var passed: ulong = 0;
        while (rest.next()) {
            if (test(rest.current())) { return _some(passed); }
            passed++;
        }
        return Optional<ulong>.Empty;
    }

    any(test: (T) => bool): bool { return this.find(test).is_value(); }
    all(test: (T) => bool): bool { return this.find((item: T): bool => !test(item)).is_empty(); }

    sum<TSum = T>(): TSum {
        var rest = this;
        var total: TSum;
        if (rest.next()) { total = rest.current(); }
        while (rest.next()) { total = total + rest.current(); }
        return total;
    }

    min<TValue = T>(): TValue? { return _extreme<TValue>(this, false); }
    max<TValue = T>(): TValue? { return _extreme<TValue>(this, true); }
    min_by(compare: (T, T) => int): T? { return this.reduce((best: T, item: T): T => compare(item, best) < 0 ? item : best); }
    max_by(compare: (T, T) => int): T? { return this.reduce((best: T, item: T): T => compare(item, best) > 0 ? item : best); }
}

_extreme<T, I>(rest: I, greatest: bool): T? {
    if (!rest.next()) { return Optional<T>.Empty; }
    var best: T = rest.current();
    while (rest.next()) {
        var item: T = rest.current();
        var order = compare(item, best);
        if (order != 0 && (order > 0) == greatest) { best = item; }
    }
    return _some(best);
}

_after(found: bool): _Progress { return found ? _Progress.During : _Progress.After; }

[Value]
export struct MapIterator<T, U> {
    var _source: Iterator<T>;
    var _transform: (T) => U;
    var _current: U;
    var _progress: _Progress;

    construct(source: Iterator<T>, transform: (T) => U) {
        _source = source;
        _transform = transform;
    }

    next(): bool {
        _progress = _after(_progress != _Progress.After && _source.next());
        if (_progress == _Progress.After) { return false; }
        _current = _transform(_source.current());
        return true;
    }

    current(): U {
        _require_current(_progress, "MapIterator");
        return _current;
    }
}

[Value]
export struct FilterIterator<T> {
    var _source: Iterator<T>;
    var _keep: (T) => bool;

    construct(source: Iterator<T>, keep: (T) => bool) {
        _source = source;
        _keep = keep;
    }

    next(): bool {
        while (_source.next()) {
            if (_keep(_source.current())) { return true; }
        }
        return false;
    }

    current(): T { return _source.current(); }
}

[Value]
export struct EnumerateIterator<T, TIndex = ulong> {
    var _source: Iterator<T>;
    var _index: TIndex;
    var _started: bool;

    construct(source: Iterator<T>) { _source = source; }

    next(): bool {
        if (!_source.next()) { return false; }
        if (_started) { _index++; }
        _started = true;
        return true;
    }

    current(): (TIndex, T) { return (_index, _source.current()); }
}

[Value]
export struct ZipIterator<T, U> {
    var _left: Iterator<T>;
    var _right: Iterator<U>;
    var _progress: _Progress;

    construct(left: Iterator<T>, right: Iterator<U>) {
        _left = left;
        _right = right;
    }

    next(): bool {
        _progress = _after(_progress != _Progress.After && _left.next() && _right.next());
        return _progress == _Progress.During;
    }

    current(): (T, U) {
        _require_current(_progress, "ZipIterator");
        return (_left.current(), _right.current());
    }
}

[Value]
export struct TakeIterator<T> {
    var _source: Iterator<T>;
    var _left: ulong;
    var _progress: _Progress;

    construct(source: Iterator<T>, count: ulong) {
        _source = source;
        _left = count;
    }

    next(): bool {
        _progress = _after(_left > 0 && _source.next());
        if (_progress == _Progress.After) { return false; }
        _left--;
        return true;
    }

    current(): T {
        _require_current(_progress, "TakeIterator");
        return _source.current();
    }
}

[Value]
export struct SkipIterator<T> {
    var _source: Iterator<T>;
    var _left: ulong;

    construct(source: Iterator<T>, count: ulong) {
        _source = source;
        _left = count;
    }

    next(): bool {
        while (_left > 0 && _source.next()) { _left--; }
        return _source.next();
    }

    current(): T { return _source.current(); }
}

[Value]
export struct ChainIterator<T> {
    var _source: Iterator<T>;
    var _then: Iterator<T>; # null once it has become the source

    construct(source: Iterator<T>, then: Iterator<T>) {
        _source = source;
        _then = then;
    }

    next(): bool {
        if (_source.next()) { return true; }
        if (_then === __null) { return false; }
        _source = _then;
        _then = __null;
        return _source.next();
    }

    current(): T { return _source.current(); }
}

export extend MapIterator<T, U> with Iterator<U>;
export extend FilterIterator<T> with Iterator<T>;
export extend EnumerateIterator<T, TIndex> with Iterator<(TIndex, T)>;
export extend ZipIterator<T, U> with Iterator<(T, U)>;
export extend TakeIterator<T> with Iterator<T>;
export extend SkipIterator<T> with Iterator<T>;
export extend ChainIterator<T> with Iterator<T>;
