# Deque and PriorityQueue.

# Up to this many elements, a collection keeps the one layout that its contents
# decide. Beyond it, speed comes first.
const _SHORT: ulong = 16;

export type DequeIterator<T> = ArrayIterator<T>;

export struct Deque<T> {
    var _slots: T[];
    var _head: ulong; # the cleared slots before the front; 0 while the deque is short
    var _capacity: ulong; # stays 0 unless the program asks for it

    construct(capacity: ulong = 0) {
        _slots = Array<T>();
        reserve(capacity);
    }

    [Implicit]
    construct(items: T[]) {
        _slots = items.clone();
        _grew();
    }

    var count: ulong { get { return _slots.count - _head; } }
    var is_empty: bool { get { return count == 0; } }
    var capacity: ulong { get { return _capacity; } }

    reserve(capacity: ulong) {
        if (__uses("Deque.capacity")) {
            while (capacity > _capacity) { _capacity = _doubled(_capacity, 4); }
        }
    }

    _grew() { reserve(count); }

    clear() {
        _head = 0;
        _slots.clear();
    }

    push_back(item: T) {
        _slots.append(item);
        _grew();
    }

    push_front(item: T) {
        if (_head == 0 && count >= _SHORT) {
            var spaced = Array<T>();
            spaced.resize(count, __default<T>());
            spaced.append_all(_slots);
            _head = count;
            _slots._adopt(spaced);
        }
        if (_head == 0) {
            _slots.insert(0, item);
        } else {
            _head--;
            _slots[_head] = item;
        }
        _grew();
    }

    pop_front(): T {
        if (is_empty) { __fail("Deque pop_front on empty Deque"); }
        var item = _slots[_head];
        _slots[_head] = __default<T>();
        _head++;
        _shrank();
        return item;
    }

    pop_back(): T {
        if (is_empty) { __fail("Deque pop_back on empty Deque"); }
        var item = _slots.pop();
        _shrank();
        return item;
    }

    _shrank() {
        if (_head > 0 && (count <= _SHORT || _head > 2 * count)) {
            _slots._close_gap(0, _head);
            _head = 0;
        }
    }

    front(): T {
        if (is_empty) { __fail("Deque front on empty Deque"); }
        return _slots[_head];
    }

    back(): T {
        if (is_empty) { __fail("Deque back on empty Deque"); }
        return _slots.last();
    }

    [](index: ulong): T {
        if (index >= count) { __fail("Deque index read out of bounds"); }
        return _slots[_head + index];
    }

    [](index: ulong, value: T): T {
        if (index >= count) { __fail("Deque index write out of bounds"); }
        _slots[_head + index] = value;
        return value;
    }

    iterate(): ArrayIterator<T> { return ArrayIterator<T>(_slots, _head, _slots.count, _Over.Queue); }
}

export struct PriorityQueue<T> {
    var _heap: T[] = Array<T>();
    var _compare: (T, T) => int;

    construct() { _compare = _default_order<T>; }

    construct(compare: (T, T) => int) { _compare = compare; }

    [Implicit]
    construct(items: T[]) {
        _compare = _default_order<T>;
        _push_all(items);
    }

    construct(items: T[], compare: (T, T) => int) {
        _compare = compare;
        _push_all(items);
    }

    _push_all(items: T[]) {
        for (var i in 0..items.count) { push(items[i]); }
    }

    var count: ulong { get { return _heap.count; } }
    var is_empty: bool { get { return _heap.is_empty; } }

    clear() { _heap.clear(); }

    _outranks(a: ulong, b: ulong): bool { return count > a && _compare(_heap[a], _heap[b]) > 0; }

    push(item: T) {
        var at = count;
        _heap.append(item);
        while (at > 0 && _outranks(at, (at - 1) / 2)) {
            _heap.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    }

    peek(): T {
        if (is_empty) { __fail("PriorityQueue peek on empty PriorityQueue"); }
        return _heap[0];
    }

    pop(): T {
        if (is_empty) { __fail("PriorityQueue pop on empty PriorityQueue"); }
        _heap.swap(0, count - 1);
        var greatest = _heap.pop();
        var at: ulong = 0;
        while (true) {
            var child = 2 * at + 1;
            if (_outranks(child + 1, child)) { child++; }
            if (!_outranks(child, at)) { return greatest; }
            _heap.swap(child, at);
            at = child;
        }
    }

    into_sorted_array(): T[] {
        var sorted = Array<T>(count);
        while (!is_empty) { sorted.append(pop()); }
        sorted.reverse();
        return sorted;
    }
}

_default_order<T>(a: T, b: T): int { return compare(a, b); }
