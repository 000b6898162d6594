# Array and its iterator.

# Stands for one version of a collection, without counting versions. Iterators
# and views hold the stamp that they began with, and every change drops it.
struct _Stamp {}

export struct Array<T> {
    var _items: __buffer<T>;
    var _stamp: _Stamp;
    [__Erasable] var _capacity: ulong; # kept only if the program asks for it
    [__Erasable] var _spare: u16[];    # the bytes that pointers wrote past the end, as cells; may be null

    construct(capacity: ulong = 0) {
        _items = __buffer_new<T>();
        reserve(capacity);
    }

    # A null Array reads as empty.
    var count: ulong {
        get {
            if (this === __null) { return 0; }
            return __buffer_size(_items);
        }
    }

    var is_empty: bool { get { return count == 0; } }
    var capacity: ulong { get { return _capacity; } }

    reserve(capacity: ulong) {
        if (__uses("Array.capacity")) {
            if (capacity > _capacity) { _capacity = capacity; }
        }
    }

    grow() { reserve(_doubled(_capacity, 4)); }

    _grew() {
        _stamp = __null;
        if (__uses("Array.capacity")) {
            while (_capacity < count) { grow(); }
        }
        _forget_spare();
    }

    _forget_spare() {
        if (__uses("Array._size") && __is_scalar<T>()) { _spare = __null; }
    }

    _watch(): _Stamp {
        if (_stamp === __null) { _stamp = _Stamp(); }
        return _stamp;
    }

    [](idx: ulong): T {
        if (idx >= count) { __fail("Array index read out of bounds"); }
        return __buffer_get(_items, idx);
    }

    [](idx: ulong, value: T): T {
        if (idx >= count) { __fail("Array index write out of bounds"); }
        _stamp = __null;
        __buffer_set(_items, idx, value);
        return value;
    }

    append(item: T) {
        __buffer_push(_items, item);
        _grew();
    }

    insert(idx: ulong, item: T) {
        var before = count;
        if (idx > before) { __fail("Array insert index out of bounds"); }
        __buffer_resize(_items, before + 1);
        __buffer_copy(_items, idx + 1, _items, idx, before - idx);
        # The raw copy left the old element in two slots, and the store releases one.
        if (__counted<T>()) { __forget(__buffer_get(_items, idx)); }
        __buffer_set(_items, idx, item);
        _grew();
    }

    remove_at(idx: ulong): T {
        if (idx >= count) { __fail("Array remove index out of bounds"); }
        var item = __buffer_get(_items, idx);
        if (__counted<T>()) { __buffer_set(_items, idx, __default<T>()); }
        _close_gap(idx, idx + 1);
        return item;
    }

    # Removes a run of slots without releasing what they hold.
    _close_gap(start: ulong, end: ulong) {
        var rest = count - end;
        if (rest > 0) { __buffer_copy(_items, start, _items, end, rest); }
        __buffer_resize(_items, start + rest);
        _stamp = __null;
        _forget_spare();
    }

    pop(): T {
        if (is_empty) { __fail("Array pop on empty Array"); }
        return remove_at(count - 1);
    }

    first(): T {
        if (is_empty) { __fail("Array first on empty Array"); }
        return __buffer_get(_items, 0);
    }

    last(): T {
        if (is_empty) { __fail("Array last on empty Array"); }
        return __buffer_get(_items, count - 1);
    }

    clear() { truncate(0); }

    truncate(count: ulong) {
        var end = this.count;
        if (count > end) { return; }
        if (__counted<T>()) {
            # The destructors run once the array is whole again.
            drain(count, end);
        } else {
            _close_gap(count, end);
        }
    }

    resize(count: ulong, value: T) {
        truncate(count);
        var filled = this.count;
        if (filled == count) { return; }
        var items = _items;
        __buffer_resize(items, count);
        if (__counted<T>()) {
            for (var i in filled..count) { __buffer_set(items, i, value); }
        } else {
            __buffer_set(items, filled, value);
            var done: ulong = 1;
            while (filled + done < count) {
                var run = done.min(count - filled - done);
                __buffer_copy(items, filled + done, items, filled, run);
                done += run;
            }
        }
        _grew();
    }

    fill(value: T) {
        for (var i in 0..count) { this[i] = value; }
    }

    swap(a: ulong, b: ulong) {
        if (a >= count || b >= count) { __fail("Array swap index out of bounds"); }
        var item = __buffer_get(_items, a);
        __buffer_set(_items, a, __buffer_get(_items, b));
        __buffer_set(_items, b, item);
        _stamp = __null;
    }

    reverse() { _reverse(0, count); }

    _reverse(start: ulong, end: ulong) {
        _stamp = __null;
        while (start + 1 < end) {
            end--;
            swap(start, end);
            start++;
        }
    }

    rotate(count: ulong) {
        if (count > this.count) { __fail("Array rotate count out of bounds"); }
        _reverse(0, count);
        _reverse(count, this.count);
        reverse();
    }

    find(item: T): ulong? { return _find(item, 0, count); }

    _find(item: T, start: ulong, end: ulong): ulong? {
        for (var i in start..end) {
            if (this[i] == item) { return _some(i - start); }
        }
        return Optional<ulong>.Empty;
    }

    contains(item: T): bool { return find(item).is_value(); }

    append_all(rhs: T[]) { _append_run(rhs, 0, rhs.count); }

    _append_run(source: T[], start: ulong, end: ulong) {
        if (__counted<T>()) {
            for (var i in start..end) { append(source[i]); }
        } else if (start < end) {
            var before = count;
            __buffer_resize(_items, before + (end - start));
            __buffer_copy(_items, before, source._items, start, end - start);
            _grew();
        }
    }

    +=(rhs: T[]): T[] {
        append_all(rhs);
        return this;
    }

    +(rhs: T[]): T[] {
        var made = clone();
        made.append_all(rhs);
        return made;
    }

    clone(): T[] {
        var made = Array<T>(count);
        made.append_all(this);
        return made;
    }

    copy(): T[] {
        var made = Array<T>(count);
        __copy_begin();
        register_copy(this, made);
        for (var i in 0..count) { made.append(copy(this[i])); }
        made._stamp = copy(_stamp); # a view that is copied with its array stays valid
        __copy_end();
        return made;
    }

    ==(other: T[]): bool { return _same_elements(this, other); }

    retain(keep: (T) => bool) {
        var stamp = _watch();
        var kept = Array<T>();
        for (var i in 0..count) {
            if (keep(this[i])) { kept.append(this[i]); }
            if (_stamp !== stamp) { __fail("Array modified during retain"); }
        }
        _adopt(kept);
    }

    # Trades elements with other.
    _adopt(other: T[]) {
        var items = _items;
        _items = other._items;
        other._items = items;
        _stamp = __null;
        _forget_spare();
    }

    remove_if(remove: (T) => bool) { retain((item: T): bool => !remove(item)); }

    dedup() {
        var kept = Array<T>();
        for (var i in 0..count) {
            if (i == 0 || !(this[i] == kept.last())) { kept.append(this[i]); }
        }
        _adopt(kept);
    }

    split_off(index: ulong): T[] {
        if (index > count) { __fail("Array split_off index out of bounds"); }
        return drain(index, count);
    }

    drain(start: ulong, end: ulong): T[] {
        if (start > end || end > count) { __fail("Array drain range out of bounds"); }
        var taken = Array<T>();
        __buffer_resize(taken._items, end - start);
        __buffer_copy(taken._items, 0, _items, start, end - start);
        taken._grew();
        _close_gap(start, end);
        return taken;
    }

    iterate(): ArrayIterator<T> { return ArrayIterator<T>(this, 0, count, _Over.Whole); }
}

export extend Array<T> with Copyable<Array<T>>;

_same_elements<S>(a: S, b: S): bool {
    if (a.count != b.count) { return false; }
    for (var i in 0..a.count) {
        if (!(a[i] == b[i])) { return false; }
    }
    return true;
}

_doubled(capacity: ulong, least: ulong): ulong {
    if (capacity == 0) { return least; }
    return capacity * 2;
}

# What an ArrayIterator was made from, which its panics name.
enum _Over: u8 { Whole, View, Queue }

[Value]
export struct ArrayIterator<T> {
    var _array: T[];
    var _stamp: _Stamp; # null if there was nothing to visit
    var _next: ulong;
    var _end: ulong;
    var _progress: _Progress;
    var _over: _Over;

    construct(array: T[], start: ulong, end: ulong, over: _Over) {
        _over = over;
        _array = array;
        _next = start;
        _end = end;
        if (start < end) { _stamp = array._watch(); }
    }

    next(): bool {
        if (_progress == _Progress.After) { return false; }
        _require_unchanged();
        if (_next == _end) {
            _progress = _Progress.After;
            return false;
        }
        _progress = _Progress.During;
        _next++;
        return true;
    }

    current(): T {
        _require_current(_progress, "ArrayIterator");
        _require_unchanged();
        return __buffer_get(_array._items, _next - 1);
    }

    _require_unchanged() {
        if (_stamp !== __null && _stamp !== _array._stamp) { _modified(_over); }
    }
}

export extend ArrayIterator<T> with Iterator<T>;

_modified(over: _Over) {
    match (over) {
        Whole => { __fail("Array modified during iteration"); }
        View => { __fail("Array modified while a slice of it is in use"); }
        Queue => { __fail("Deque modified during iteration"); }
    }
}
