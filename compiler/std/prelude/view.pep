# Views of part of an Array. A view is valid while the array keeps its stamp.

export extend Array<T> {
    slice(start: ulong, end: ulong): ArrayView<T> {
        if (start > end || end > count) { __fail("Array slice out of bounds"); }
        return ArrayView<T>(this, start, end);
    }

    mutable_slice(start: ulong, end: ulong): MutableArrayView<T> { return MutableArrayView<T>(slice(start, end)); }

    chunks(size: ulong): ArrayChunks<T> { return slice(0, count).chunks(size); }
    windows(size: ulong): ArrayChunks<T> { return slice(0, count).windows(size); }

    extend_from(items: ArrayView<T>) {
        items._require_fresh();
        _append_run(items._array, items._start, items._end);
    }
}

[Value]
export struct ArrayView<T> {
    var _array: T[];
    var _stamp: _Stamp; # null if there is no array
    var _start: ulong;
    var _end: ulong;

    construct() {}

    construct(array: T[], start: ulong, end: ulong) {
        _array = array;
        _start = start;
        _end = end;
        if (array !== __null) { _stamp = array._watch(); }
    }

    _require_fresh() {
        if (_stamp !== __null && _stamp !== _array._stamp) { _modified(_Over.View); }
    }

    var count: ulong {
        get {
            _require_fresh();
            return _end - _start;
        }
    }

    var is_empty: bool { get { return count == 0; } }

    _position(index: ulong): ulong {
        if (index >= count) { __fail("ArrayView index out of bounds"); }
        return _start + index;
    }

    [](idx: ulong): T { return _array[_position(idx)]; }

    slice(start: ulong, end: ulong): ArrayView<T> {
        if (end > count || start > end) { __fail("ArrayView slice out of bounds"); }
        return ArrayView<T>(_array, _start + start, _start + end);
    }

    split_at(index: ulong): (ArrayView<T>, ArrayView<T>) { return (slice(0, index), slice(index, count)); }

    chunks(size: ulong): ArrayChunks<T> {
        if (size == 0) { __fail("ArrayView chunk size is 0"); }
        return ArrayChunks<T>(this, size, false);
    }

    windows(size: ulong): ArrayChunks<T> {
        if (size == 0) { __fail("ArrayView chunk size is 0"); }
        return ArrayChunks<T>(this, size, true);
    }

    to_array(): T[] {
        var made = Array<T>(count);
        made.extend_from(this);
        return made;
    }

    find(item: T): ulong? {
        _require_fresh();
        return _array._find(item, _start, _end);
    }

    contains(item: T): bool { return find(item).is_value(); }

    ==(other: ArrayView<T>): bool { return _same_elements(this, other); }

    iterate(): ArrayIterator<T> {
        _require_fresh();
        return ArrayIterator<T>(_array, _start, _end, _Over.View);
    }
}

# The chunks of a view, or its overlapping windows.
[Value]
export struct ArrayChunks<T> {
    var _rest: ArrayView<T>;
    var _piece: ArrayView<T>;
    var _size: ulong;
    var _overlap: bool;
    var _progress: _Progress;

    construct(whole: ArrayView<T>, size: ulong, overlap: bool) {
        _rest = whole;
        _size = size;
        _overlap = overlap;
    }

    next(): bool {
        _progress = _after(_progress != _Progress.After && _rest.count >= (_overlap ? _size : 1));
        if (_progress == _Progress.After) { return false; }
        _piece = _rest.slice(0, _size.min(_rest.count));
        _rest = _rest.slice(_overlap ? 1 : _piece.count, _rest.count);
        return true;
    }

    current(): ArrayView<T> {
        _require_current(_progress, "ArrayChunks");
        return _piece;
    }
}

export extend ArrayChunks<T> with Iterator<ArrayView<T>>;

export struct MutableArrayView<T> {
    var _view: ArrayView<T>;

    construct(view: ArrayView<T>) { _view = view; }

    var count: ulong { get { return _view.count; } }
    var is_empty: bool { get { return _view.is_empty; } }

    view(): ArrayView<T> { return _view.slice(0, count); }
    iterate(): ArrayIterator<T> { return _view.iterate(); }

    [](idx: ulong): T { return _view[idx]; }

    [](idx: ulong, value: T): T {
        _view._array[_view._position(idx)] = value;
        _renew();
        return value;
    }

    fill(value: T) {
        for (var i in 0..count) { this[i] = value; }
    }

    swap(a: ulong, b: ulong) {
        _view._array.swap(_view._position(a), _view._position(b));
        _renew();
    }

    reverse() {
        _view._array._reverse(_view._start, _view._start + count);
        _renew();
    }

    sort(compare: (T, T) => int) {
        _view._array._sort(_view._start, _view._start + count, compare);
        _renew();
    }

    sort_unstable(compare: (T, T) => int) { sort(compare); }

    # The view's own writes leave it valid.
    _renew() { _view._stamp = _view._array._watch(); }
}
