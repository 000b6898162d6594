# The table behind HashMap, HashSet and OrderedMap.
#
# Entries lie in insertion order. A short table is just that list. A long one
# adds an open-addressed index, and leaves removed entries in place for a while.
#
# The index has a power of two of slots, and is at most half full. A slot is 0, or
# 1 + a position in entries, plus a tag: bits of the key's hash that lie above any
# position. So a search seldom reads an entry other than the one that it wants.

[Value]
struct _Entry<K, V> {
    var key: K;
    var value: V;
    var live: bool;

    construct(key: K, value: V) {
        this.key = key;
        this.value = value;
        live = true;
    }
}

[Value]
struct _Table<K, V> {
    var entries: Array<_Entry<K, V>>; # its stamp changes when a key comes or goes
    var index: __buffer<uint>; # null while short
    var removed: ulong;
    var order: ulong; # 0, or 1 + the order of walks until a key comes or goes; see _draw_order

    construct() { entries = Array<_Entry<K, V>>(); }

    count(): ulong { return entries.count - removed; }

    # The position of key in entries, or -1.
    [Unsafe("overflow")]
    find(key: K): long {
        if (index === __null) {
            for (var i in 0..entries.count) {
                if (entries[i].key == key) { return i; }
            }
            return -1;
        }
        var last = __buffer_size(index) - 1;
        var spot = _spot(key, __buffer_size(index));
        var slot = spot >> 32;
        while (__buffer_get(index, slot) != 0) {
            var number: ulong = __buffer_get(index, slot) ^ (spot as uint);
            if (number <= last) {
                var entry = entries[number - 1];
                if (entry.live && entry.key == key) { return number - 1; }
            }
            slot = (slot + 1) & last;
        }
        return -1;
    }

    entry(key: K): _Entry<K, V> {
        var at = find(key);
        if (at == -1) { return __default<_Entry<K, V>>(); }
        return entries[at];
    }

    # Small enough to inline, so that a search just before it serves for both.
    insert(key: K, value: V): bool { return put(find(key), key, value); }

    put(at: long, key: K, value: V): bool {
        if (at != -1) {
            __buffer_set(entries._items, at, _Entry<K, V>(entries[at].key, value));
            return false;
        }
        entries.append(_Entry<K, V>(key, value));
        order = 0;
        if (index !== __null && __buffer_size(index) >= 2 * entries.count) {
            link(entries.count - 1);
        } else if (entries.count > _SHORT) {
            rebuild();
        }
        return true;
    }

    [Unsafe("overflow")]
    link(position: ulong) {
        var spot = _spot(entries[position].key, __buffer_size(index));
        var slot = spot >> 32;
        while (__buffer_get(index, slot) != 0) { slot = (slot + 1) & (__buffer_size(index) - 1); }
        __buffer_set(index, slot, (spot + position + 1) as uint);
    }

    rebuild() {
        if (removed > 0) {
            var kept: ulong = 0;
            for (var i in 0..entries.count) {
                if (entries[i].live) { entries[kept++] = entries[i]; }
            }
            entries.truncate(kept);
        }
        removed = 0;
        index = __null;
        if (entries.count <= _SHORT) { return; }
        index = __buffer_new<uint>();
        __buffer_resize(index, _power_of_two(3 * entries.count));
        for (var i in 0..entries.count) { link(i); }
    }

    remove(key: K): bool {
        var at = find(key);
        if (at == -1) { return false; }
        # Held until the table is whole again, since it may have a destructor.
        var leaving = entries[at];
        order = 0;
        if (index === __null) {
            entries.remove_at(at);
        } else {
            entries[at] = __default<_Entry<K, V>>();
            removed++;
            if (count() <= _SHORT || removed > count()) { rebuild(); }
        }
        return leaving.live;
    }

    clear() {
        index = __null;
        removed = 0;
        order = 0;
        entries.clear();
    }

    # A walk in any order, which is the same while the keys are.
    walk(owner: __text): HashMapIterator<K, V> {
        if (order == 0 && __draws()) {
            if (removed > 0) { rebuild(); }
            order = 1 + _draw_order(entries.count);
        }
        return HashMapIterator<K, V>(entries, owner, order.max(1) - 1);
    }

    # Hashes are taken again, since a copy has a new identity.
    copied(): _Table<K, V> {
        var made = _Table<K, V>();
        made.entries = entries.copy();
        made.rebuild();
        made.order = order;
        return made;
    }
}

# Where key belongs in an index of this size: its first slot in the high half, and
# its tag in the low. Multiplying by the golden ratio spreads weak hashes, and puts
# a run of integers in slots of their own.
[Unsafe("overflow")]
_spot<K>(key: K, size: ulong): ulong {
    var bits: ulong;
    if (__is_integer<K>()) { bits = key as ulong; } else { bits = hash(key); }
    return ((bits * 0x9e3779b97f4a7c15) >> 32) * size;
}

# The least power of two that is at least 8 and at least floor.
_power_of_two(floor: ulong): ulong {
    var power: ulong = 8;
    while (floor > power) { power *= 2; }
    return power;
}

# What a table would report as its capacity: it is at most three quarters full.
_table_capacity(capacity: ulong, count: ulong): ulong { return _power_of_two(capacity.max((count * 4 + 2) / 3)); }

[Value]
export struct HashMapIterator<K, V> {
    var _entries: Array<_Entry<K, V>>;
    var _stamp: _Stamp;
    var _next: ulong;
    var _order: ulong;
    var _progress: _Progress;
    var _owner: __text;

    construct(entries: Array<_Entry<K, V>>, owner: __text, order: ulong = 0) {
        _entries = entries;
        _order = order;
        _stamp = entries._watch();
        _owner = owner;
    }

    _position(passed: ulong): ulong {
        if (_order == 0) { return passed; }
        return (_order / 2 + (_order % 2 == 0 ? passed : _entries.count - passed)) % _entries.count;
    }

    next(): bool {
        if (_progress == _Progress.After) { return false; }
        _require_stamp(_stamp, _entries._stamp, _owner);
        while (_next != _entries.count && !_entries[_position(_next)].live) { _next++; }
        _progress = _after(_next != _entries.count);
        _next++;
        return _progress == _Progress.During;
    }

    current(): (K, V) {
        _require_current(_progress, "HashMapIterator");
        _require_stamp(_stamp, _entries._stamp, _owner);
        var entry = _entries[_position(_next - 1)];
        return (entry.key, entry.value);
    }
}

export extend HashMapIterator<K, V> with Iterator<(K, V)>;

_require_stamp(taken: _Stamp, present: _Stamp, owner: __text) {
    if (taken !== present) { __fail(__text_concat(owner, " modified during iteration")); }
}

# The keys from an iterator over a map, for a set.
[Value]
export struct KeyIterator<K, I> {
    var _pairs: I;

    construct(pairs: I) { _pairs = pairs; }

    next(): bool { return _pairs.next(); }
    current(): K { return _pairs.current().0; }
}

export extend KeyIterator<K, I> with Iterator<K>;
