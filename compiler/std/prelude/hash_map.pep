# HashMap, OrderedMap and HashSet. OrderedMap iterates in insertion order, and so do
# the others on OS threads. A capacity stays 0 unless the program asks for it.

export struct HashMap<K, V> {
    var _table: _Table<K, V> = _Table<K, V>();
    var _capacity: ulong;

    construct(initial_capacity: ulong = 8) { _reserve(initial_capacity); }

    var count: int { get { return _table.count(); } }
    var is_empty: bool { get { return count == 0; } }
    var capacity: ulong { get { return _capacity; } }

    _reserve(capacity: ulong) {
        if (__uses("HashMap.capacity")) { _capacity = _table_capacity(capacity, _table.count()); }
    }

    grow() { _reserve(_capacity * 2); }
    clear() { _table.clear(); }
    contains(key: K): bool { return _table.find(key) != -1; }
    get(key: K): V { return _table.entry(key).value; }
    remove(key: K): bool { return _table.remove(key); }

    try_get(key: K): V? {
        var entry = _table.entry(key);
        if (!entry.live) { return Optional<V>.Empty; }
        return _some(entry.value);
    }

    insert(key: K, value: V): bool {
        var added = _table.insert(key, value);
        _reserve(_capacity);
        return added;
    }

    [](key: K): V { return this.get(key); }

    [](key: K, value: V): V {
        insert(key, value);
        return value;
    }

    iterate(): HashMapIterator<K, V> { return _table.walk("HashMap"); }

    copy(): HashMap<K, V> {
        var made = HashMap<K, V>(_capacity);
        __copy_begin();
        register_copy(this, made);
        made._table = _table.copied();
        __copy_end();
        return made;
    }
}

export extend HashMap<K, V> with Copyable<HashMap<K, V>>;

export struct OrderedMap<K, V> {
    var _map: HashMap<K, V> = HashMap<K, V>();

    var count: int { get { return _map.count; } }
    var is_empty: bool { get { return _map.is_empty; } }

    clear() { _map.clear(); }
    contains(key: K): bool { return _map.contains(key); }
    get(key: K): V { return _map.get(key); }
    try_get(key: K): V? { return _map.try_get(key); }
    insert(key: K, value: V): bool { return _map.insert(key, value); }
    remove(key: K): bool { return _map.remove(key); }
    [](key: K): V { return _map[key]; }
    [](key: K, value: V): V { return _map[key] = value; }
    iterate(): HashMapIterator<K, V> { return HashMapIterator<K, V>(_map._table.entries, "OrderedMap"); }
}

export type HashSetIterator<K> = KeyIterator<K, HashMapIterator<K, bool>>;

export struct HashSet<K> {
    var _table: _Table<K, bool> = _Table<K, bool>();
    var _capacity: ulong;

    construct(initial_capacity: ulong = 8) { _reserve(initial_capacity); }

    [Implicit]
    construct(items: K[]) {
        _reserve(0);
        for (var i in 0..items.count) { insert(items[i]); }
    }

    var count: int { get { return _table.count(); } }
    var is_empty: bool { get { return count == 0; } }
    var capacity: ulong { get { return _capacity; } }

    _reserve(capacity: ulong) {
        if (__uses("HashSet.capacity")) { _capacity = _table_capacity(capacity, _table.count()); }
    }

    grow() { _reserve(_capacity * 2); }
    clear() { _table.clear(); }
    contains(key: K): bool { return _table.find(key) != -1; }
    remove(key: K): bool { return _table.remove(key); }

    insert(key: K): bool {
        var added = _table.insert(key, false);
        _reserve(_capacity);
        return added;
    }

    [](key: K): K { return _table.entry(key).key; }

    [](key: K, ignored: K): K {
        insert(key);
        return key;
    }

    iterate(): HashSetIterator<K> { return HashSetIterator<K>(_table.walk("HashSet")); }

    copy(): HashSet<K> {
        var made = HashSet<K>(_capacity);
        __copy_begin();
        register_copy(this, made);
        made._table = _table.copied();
        __copy_end();
        return made;
    }
}

export extend HashSet<K> with Copyable<HashSet<K>>;
