# ThreadLocal: each thread lists the values that it has set.

trait _AnySlot {}

struct _Slot<T> {
    var owner: ThreadLocal<T>;
    var value: T;
}

extend _Slot<T> with _AnySlot;

[ThreadLocal]
var _slots: Array<_AnySlot>;

[Shared]
export struct ThreadLocal<T> {
    [__SharedOnly("a value that is not thread-safe is reached through 'with (var value = local.enter())'")]
    get(): T { return _value(); }

    set([Move] value: T) {
        var slot = _slot();
        if (slot === __null) {
            slot = _Slot<T>();
            slot.owner = this;
            if (_slots === __null) { _slots = Array<_AnySlot>(); }
            _slots.append(slot);
        }
        slot.value = value;
    }

    is_set(): bool { return _slot() !== __null; }

    clear() {
        var slot: _AnySlot = _slot();
        if (slot === __null) { return; }
        _slots.remove_at(_slots.find(slot).value());
        if (_slots.is_empty) { _slots = __null; }
    }

    enter(): ThreadLocalGuard<T> { return ThreadLocalGuard<T>(this); }

    _slot(): _Slot<T> {
        for (var i in 0.._slots.count) {
            if (_slots[i] is _Slot<T>(slot)) {
                if (slot.owner === this) { return slot; }
            }
        }
        return __null;
    }

    _value(): T {
        var slot = _slot();
        if (slot === __null) { return __default<T>(); }
        return slot.value;
    }
}

[Value] [Isolated] [__Exit]
export struct ThreadLocalGuard<T> {
    var _local: ThreadLocal<T>;

    construct(source: ThreadLocal<T>) { _local = source; }

    enter(): T { return _local._value(); }
    exit() {}
}
