# BitSet: a set of small non-negative integers.

export struct BitSet {
    var _words: ulong[] = Array<ulong>(); # the last is never 0
    var _capacity: int; # stays 0 unless the program asks for it

    construct(capacity: int = 0) { reserve(capacity); }

    [Implicit]
    construct(items: int[]) {
        for (var i in 0..items.count) { insert(items[i]); }
    }

    var count: int {
        get {
            var members = 0;
            for (var i in 0.._words.count) { members += _words[i].count_ones(); }
            return members;
        }
    }

    var is_empty: bool { get { return _words.is_empty; } }
    var capacity: int { get { return _capacity; } }

    _word(at: ulong): ulong { return _words.count > at ? _words[at] : 0; }

    _store(at: ulong, word: ulong) {
        if (word == _word(at)) { return; }
        _words.resize(_words.count.max(at + 1), 0);
        _words[at] = word;
        reserve(_words.count * 64);
        while (!_words.is_empty && _words.last() == 0) { _words.pop(); }
    }

    _flip(member: int) { _store(member / 64, _word(member / 64) ^ ((1 as ulong) << (member % 64))); }

    reserve(capacity: int) {
        if (0 > capacity) { __fail("BitSet capacity is negative"); }
        if (__uses("BitSet.capacity")) { _capacity = _capacity.max((capacity + 63) / 64 * 64); }
    }

    clear() { _words.clear(); }
    contains(n: int): bool { return n >= 0 && ((_word(n / 64) >> (n % 64)) & 1) == 1; }

    insert(n: int): bool {
        if (0 > n) { __fail("BitSet insert of a negative value"); }
        if (contains(n)) { return false; }
        _flip(n);
        return true;
    }

    remove(n: int): bool {
        if (!contains(n)) { return false; }
        _flip(n);
        return true;
    }

    _combined(other: BitSet, combine: (ulong, ulong) => ulong): BitSet {
        var made = BitSet();
        for (var i in 0.._words.count.max(other._words.count)) { made._store(i, combine(_word(i), other._word(i))); }
        return made;
    }

    union(other: BitSet): BitSet { return _combined(other, (a, b) => a | b); }
    intersection(other: BitSet): BitSet { return _combined(other, (a, b) => a & b); }
    difference(other: BitSet): BitSet { return _combined(other, (a, b) => a & ~b); }
    symmetric_difference(other: BitSet): BitSet { return _combined(other, (a, b) => a ^ b); }

    union_with(other: BitSet) { _become(union(other)); }
    intersect_with(other: BitSet) { _become(intersection(other)); }
    difference_with(other: BitSet) { _become(difference(other)); }
    symmetric_difference_with(other: BitSet) { _become(symmetric_difference(other)); }

    _become(other: BitSet) {
        _words = other._words.clone();
        reserve(other._capacity);
    }

    copy(): BitSet {
        var made = BitSet();
        made._become(this);
        register_copy(this, made);
        return made;
    }

    is_subset(other: BitSet): bool { return difference(other).is_empty; }
    is_disjoint(other: BitSet): bool { return intersection(other).is_empty; }

    ==(other: BitSet): bool { return _words == other._words; }

    iterate(): BitSetIterator { return BitSetIterator(this); }
}

export extend BitSet with Copyable<BitSet>;

export hash<BitSet>(value: BitSet): u64 { return hash(value._words); }

[Value]
export struct BitSetIterator {
    var _set: BitSet;
    var _next: ulong;
    var _progress: _Progress;

    construct(source: BitSet) { _set = source; }

    next(): bool {
        while (_progress != _Progress.After && _set._words.count > _next / 64) {
            var rest = _set._words[_next / 64] >> (_next % 64);
            if (rest != 0) {
                _next += rest.trailing_zeros() + 1;
                _progress = _Progress.During;
                return true;
            }
            _next += 64 - _next % 64;
        }
        _progress = _Progress.After;
        return false;
    }

    current(): int {
        if (_progress != _Progress.During) { __fail("BitSetIterator.current() without a member"); }
        return _next - 1;
    }
}

export extend BitSetIterator with Iterator<int>;
