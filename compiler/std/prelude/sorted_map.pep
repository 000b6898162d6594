# Map and Set. Pairs lie in key order, in runs that split when they grow long, so
# a small map is one sorted array whatever its history.

const _RUN: ulong = 256;

# A run and an index in it. The end of a map is (the number of runs, 0).
type _Spot = (ulong, ulong);

export struct Map<K, V> {
    var _runs: Array<Array<(K, V)>> = Array<Array<(K, V)>>(); # none is empty
    var _count: int;
    var _stamp: _Stamp;

    var count: int { get { return _count; } }
    var is_empty: bool { get { return _count == 0; } }

    # The first pair whose key compares with key as bound or more.
    _seek(key: K, bound: int): _Spot {
        var run = _partition(_runs, (pairs: Array<(K, V)>): int => compare(pairs.last().0, key), bound);
        if (run == _runs.count) { return _end(); }
        return (run, _partition(_runs[run], (pair: (K, V)): int => compare(pair.0, key), bound));
    }

    _end(): _Spot { return (_runs.count, 0); }

    _holds(spot: _Spot, key: K): bool { return spot != _end() && compare(_runs[spot.0][spot.1].0, key) == 0; }

    _pair(spot: _Spot): (K, V)? {
        if (spot == _end()) { return Optional<(K, V)>.Empty; }
        return _some(_runs[spot.0][spot.1]);
    }

    _following(spot: _Spot): _Spot {
        if (spot.1 + 1 == _runs[spot.0].count) { return (spot.0 + 1, 0); }
        return (spot.0, spot.1 + 1);
    }

    _preceding(spot: _Spot): _Spot {
        if (spot.1 == 0) { return (spot.0 - 1, _runs[spot.0 - 1].count - 1); }
        return (spot.0, spot.1 - 1);
    }

    contains(key: K): bool { return _holds(_seek(key, 0), key); }

    try_get(key: K): V? {
        var spot = _seek(key, 0);
        if (!_holds(spot, key)) { return Optional<V>.Empty; }
        return _some(_runs[spot.0][spot.1].1);
    }

    get(key: K): V { return try_get(key).value_or(__default<V>()); }

    [](key: K): V { return this.get(key); }

    [](key: K, value: V): V {
        insert(key, value);
        return value;
    }

    insert(key: K, value: V): bool {
        var (run, at) = _seek(key, 0);
        if (_holds((run, at), key)) {
            _runs[run][at] = (_runs[run][at].0, value);
            return false;
        }
        if (_runs.is_empty) {
            _runs.append(Array<(K, V)>());
        } else if (run == _runs.count) {
            run--;
            at = _runs[run].count;
        }
        _runs[run].insert(at, (key, value));
        if (_runs[run].count > _RUN) { _runs.insert(run + 1, _runs[run].split_off(_RUN / 2)); }
        _count++;
        _stamp = __null;
        return true;
    }

    remove(key: K): bool {
        var spot = _seek(key, 0);
        if (!_holds(spot, key)) { return false; }
        _count--;
        _stamp = __null;
        if (_runs[spot.0].count == 1) { _runs.remove_at(spot.0); } else { _runs[spot.0].remove_at(spot.1); }
        return true;
    }

    clear() {
        _count = 0;
        _stamp = __null;
        _runs.clear();
    }

    first(): (K, V)? { return _pair((0, 0)); }
    last(): (K, V)? { return _pair(is_empty ? _end() : _preceding(_end())); }
    lower_bound(key: K): (K, V)? { return _pair(_seek(key, 0)); }
    upper_bound(key: K): (K, V)? { return _pair(_seek(key, 1)); }

    iterate(): SortedIterator<K, V> { return SortedIterator<K, V>(this, (0, 0), _end(), false); }
    reversed(): SortedIterator<K, V> { return SortedIterator<K, V>(this, (0, 0), _end(), true); }

    range(from: K, to: K): SortedIterator<K, V> {
        var low = _seek(from, 0);
        return SortedIterator<K, V>(this, low, compare(from, to) >= 0 ? low : _seek(to, 0), false);
    }

    copy(): Map<K, V> {
        var made = Map<K, V>();
        __copy_begin();
        register_copy(this, made);
        made._runs = _runs.copy();
        made._count = _count;
        __copy_end();
        return made;
    }
}

export extend Map<K, V> with Copyable<Map<K, V>>;

[Value]
export struct SortedIterator<K, V> {
    var _map: Map<K, V>;
    var _stamp: _Stamp;
    var _low: _Spot; # what is left is from _low up to _high
    var _high: _Spot;
    var _descending: bool;
    var _progress: _Progress;

    construct(map: Map<K, V>, low: _Spot, high: _Spot, descending: bool) {
        if (map._stamp === __null) { map._stamp = _Stamp(); }
        _map = map;
        _stamp = map._stamp;
        _low = low;
        _high = high;
        _descending = descending;
    }

    next(): bool {
        if (_progress == _Progress.After) { return false; }
        _require_stamp(_stamp, _map._stamp, "Map");
        _progress = _after(_low != _high);
        if (_progress == _Progress.After) { return false; }
        if (_descending) { _high = _map._preceding(_high); } else { _low = _map._following(_low); }
        return true;
    }

    current(): (K, V) {
        _require_current(_progress, "SortedIterator");
        _require_stamp(_stamp, _map._stamp, "Map");
        return _map._pair(_descending ? _high : _map._preceding(_low)).value();
    }
}

export extend SortedIterator<K, V> with Iterator<(K, V)>;

export type SetIterator<K> = KeyIterator<K, SortedIterator<K, bool>>;

export struct Set<K> {
    var _map: Map<K, bool> = Map<K, bool>();

    construct() {}

    [Implicit]
    construct(items: K[]) {
        for (var i in 0..items.count) { insert(items[i]); }
    }

    var count: int { get { return _map.count; } }
    var is_empty: bool { get { return _map.is_empty; } }

    clear() { _map.clear(); }
    contains(key: K): bool { return _map.contains(key); }
    insert(key: K): bool { return _map.insert(key, false); }
    remove(key: K): bool { return _map.remove(key); }

    first(): K? { return _key(_map.first()); }
    last(): K? { return _key(_map.last()); }
    lower_bound(key: K): K? { return _key(_map.lower_bound(key)); }
    upper_bound(key: K): K? { return _key(_map.upper_bound(key)); }

    _key(pair: (K, bool)?): K? {
        if (pair is Value(found)) { return _some(found.0); }
        return Optional<K>.Empty;
    }

    iterate(): SetIterator<K> { return SetIterator<K>(_map.iterate()); }
    reversed(): SetIterator<K> { return SetIterator<K>(_map.reversed()); }
    range(from: K, to: K): SetIterator<K> { return SetIterator<K>(_map.range(from, to)); }

    copy(): Set<K> {
        var made = Set<K>();
        __copy_begin();
        register_copy(this, made);
        made._map = _map.copy();
        __copy_end();
        return made;
    }
}

export extend Set<K> with Copyable<Set<K>>;
