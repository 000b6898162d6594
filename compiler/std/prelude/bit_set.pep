# BitSet: a set of small non-negative integers.

export struct BitSet {
    var _words: ulong[] = Array<ulong>(); # the last is never 0

    construct() {}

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

    _word(at: ulong): ulong { return _words.count > at ? _words[at] : 0; }

    _store(at: ulong, word: ulong) {
        if (word == _word(at)) { return; }
        _words.resize(_words.count.max(at + 1), 0);
        _words[at] = word;
        while (!_words.is_empty && _words.last() == 0) { _words.pop(); }
    }

    _flip(member: int) { _store(member / 64, _word(member / 64) ^ ((1 as ulong) << (member % 64))); }

    reserve(n: ulong) {}
    clear() { _words.clear(); }
    contains(key: int): bool { return key >= 0 && ((_word(key / 64) >> (key % 64)) & 1) == 1; }

    insert(key: int): bool {
        if (0 > key) { __fail("BitSet insert of a negative value"); }
        if (contains(key)) { return false; }
        _flip(key);
        return true;
    }

    remove(key: int): bool {
        if (!contains(key)) { return false; }
        _flip(key);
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

    union_with(other: BitSet) { _words = union(other)._words; }
    intersect_with(other: BitSet) { _words = intersection(other)._words; }
    difference_with(other: BitSet) { _words = difference(other)._words; }
    symmetric_difference_with(other: BitSet) { _words = symmetric_difference(other)._words; }

    is_subset(other: BitSet): bool { return difference(other).is_empty; }
    is_disjoint(other: BitSet): bool { return intersection(other).is_empty; }

    ==(other: BitSet): bool { return _words == other._words; }

    iterate(): BitSetIterator { return BitSetIterator(this); }
}

export hash<BitSet>(value: BitSet): u64 { return hash(value._words); }

[Value]
export struct BitSetIterator {
    var _set: BitSet;
    var _next: ulong;
    var _progress: _Progress;

    construct(members: BitSet) { _set = members; }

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
        _require_current(_progress, "BitSetIterator");
        return _next - 1;
    }
}

export extend BitSetIterator with Iterator<int>;
