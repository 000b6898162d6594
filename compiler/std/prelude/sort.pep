# Sorting and searching. One merge sort serves the stable and the unstable sort.

export extend Array<T> {
    sort(compare: (T, T) => int) { _sort(0, count, compare); }
    sort_unstable(compare: (T, T) => int) { sort(compare); }

    select_nth(nth: ulong, compare: (T, T) => int) {
        if (nth >= count) { __fail("Array select_nth index out of bounds"); }
        _rearrange(0, count, (items: T[]) => _select(items, nth, compare));
    }

    partial_sort(count: ulong, compare: (T, T) => int) {
        if (count > this.count) { __fail("Array partial_sort count out of bounds"); }
        if (count < this.count) { select_nth(count, compare); }
        _sort(0, count, compare);
    }

    binary_search_by(order: (T) => int): ulong? { return _search(this, order); }

    _sort(start: ulong, end: ulong, compare: (T, T) => int) {
        _rearrange(start, end, (items: T[]) => _merge_sort(items.clone(), items, 0, items.count, compare));
    }

    # Works on a copy, so that a comparer that changes the array does no harm.
    _rearrange(start: ulong, end: ulong, arrange: (T[]) => void) {
        var stamp = _watch();
        var sorted = Array<T>();
        sorted._append_run(this, start, end);
        arrange(sorted);
        if (_stamp !== stamp) { __fail("Array modified during sort"); }
        for (var i in start..end) { this[i] = sorted[i - start]; }
        _stamp = __null;
    }
}

export extend Array<T: Comparable> with Comparable {
    sort() { sort(_natural<T>); }
    sort_unstable() { sort(); }
    select_nth(nth: ulong) { select_nth(nth, _natural<T>); }
    partial_sort(count: ulong) { partial_sort(count, _natural<T>); }

    binary_search(item: T): ulong? { return _search(this, (own: T): int => own.compare(item)); }
    lower_bound(item: T): ulong { return _partition(this, (own: T): int => own.compare(item), 0); }
    upper_bound(item: T): ulong { return _partition(this, (own: T): int => own.compare(item), 1); }
    is_sorted(): bool { return _is_sorted(this); }
    compare(other: T[]): int { return _lexicographic(this, other); }
}

export extend ArrayView<T> {
    binary_search_by(order: (T) => int): ulong? { return _search(this, order); }
}

export extend ArrayView<T: Comparable> with Comparable {
    binary_search(item: T): ulong? { return _search(this, (own: T): int => own.compare(item)); }
    lower_bound(item: T): ulong { return _partition(this, (own: T): int => own.compare(item), 0); }
    upper_bound(item: T): ulong { return _partition(this, (own: T): int => own.compare(item), 1); }
    is_sorted(): bool { return _is_sorted(this); }
    compare(other: ArrayView<T>): int { return _lexicographic(this, other); }
}

export extend MutableArrayView<T: Comparable> {
    sort() { sort(_natural<T>); }
    sort_unstable() { sort(); }
}

_natural<T>(a: T, b: T): int { return a.compare(b); }

# Sorts a run of target. The same run of spare starts with the same elements. No
# comparer can reach either array, so their buffers are used unchecked.
[Unsafe("overflow")]
_merge_sort<T>(spare: T[], target: T[], start: ulong, end: ulong, compare: (T, T) => int) {
    if (end - start < 2) { return; }
    var middle = start + (end - start) / 2;
    _merge_sort(target, spare, start, middle, compare);
    _merge_sort(target, spare, middle, end, compare);
    var source = spare._items;
    var merged = target._items;
    var left = start;
    var right = middle;
    var at = start;
    while (left != middle && right != end) {
        # Arithmetic picks the side, as a branch would be mispredicted half the time.
        var rightward = (compare(__buffer_get(source, left), __buffer_get(source, right)) > 0) as ulong;
        __buffer_set(merged, at++, __buffer_get(source, left + (right - left) * rightward));
        left += 1 - rightward;
        right += rightward;
    }
    while (left != middle) { __buffer_set(merged, at++, __buffer_get(source, left++)); }
    while (right != end) { __buffer_set(merged, at++, __buffer_get(source, right++)); }
}

# Quickselect. It sorts what is left once its pivots have cost too many comparisons,
# so the time is linear on average and never worse than a sort's.
_select<T>(items: T[], nth: ulong, compare: (T, T) => int) {
    var start: ulong = 0;
    var end = items.count;
    var budget = 6 * end;
    while (end - start > 1 && budget >= end - start) {
        budget -= end - start;
        var pivot = items[start + (end - start) / 2];
        var less = start;
        var greater = end;
        var i = start;
        while (i < greater) {
            var order = compare(items[i], pivot);
            if (order < 0) {
                items.swap(less++, i++);
            } else if (order > 0) {
                items.swap(i, --greater);
            } else {
                i++;
            }
        }
        if (nth >= less && nth < greater) { return; }
        if (nth < less) { end = less; } else { start = greater; }
    }
    _merge_sort(items.clone(), items, start, end, compare);
}

# The first index whose order is at least bound, or the count.
_partition<S, T>(items: S, order: (T) => int, bound: int): ulong {
    var low: ulong = 0;
    var high = items.count;
    while (low != high) {
        var middle = low + (high - low) / 2;
        if (order(items[middle]) >= bound) { high = middle; } else { low = middle + 1; }
    }
    return low;
}

_search<S, T>(items: S, order: (T) => int): ulong? {
    var at = _partition(items, order, 0);
    if (at == items.count || order(items[at]) != 0) { return Optional<ulong>.Empty; }
    return _some(at);
}

_is_sorted<S>(items: S): bool {
    for (var i in 1..items.count) {
        if (items[i - 1].compare(items[i]) > 0) { return false; }
    }
    return true;
}

_lexicographic<S>(a: S, b: S): int {
    for (var i in 0..a.count.min(b.count)) {
        var order = a[i].compare(b[i]);
        if (order != 0) { return order; }
    }
    return _order(a.count, b.count);
}
