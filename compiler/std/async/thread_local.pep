# ThreadLocal and TaskLocal: each thread and task lists the values that it has set.

trait _AnySlot {}

struct _Slot<K, T> {
    var key: K;
    var value: T;
}

extend _Slot<K, T> with _AnySlot;

_find_slot<K, T>(slots: Array<_AnySlot>, key: K): _Slot<K, T> {
    for (var i in 0..slots.count) {
        if (slots[i] is _Slot<K, T>(slot)) {
            if (slot.key === key) { return slot; }
        }
    }
    return __null;
}

_slot_value<K, T>(slot: _Slot<K, T>): T {
    if (slot === __null) { return __default<T>(); }
    return slot.value;
}

# The two that follow give the list afterwards, which is null while it is empty.

_with_slot<K, T>(slots: Array<_AnySlot>, key: K): Array<_AnySlot> {
    if (_find_slot<K, T>(slots, key) !== __null) { return slots; }
    var slot = _Slot<K, T>();
    slot.key = key;
    if (slots === __null) { slots = Array<_AnySlot>(); }
    slots.append(slot);
    return slots;
}

_without_slot(slots: Array<_AnySlot>, slot: _AnySlot): Array<_AnySlot> {
    if (slot === __null) { return slots; }
    slots.remove_at(slots.find(slot).value());
    if (slots.is_empty) { return __null; }
    return slots;
}

[ThreadLocal]
var _slots: Array<_AnySlot>;

[Shared]
export struct ThreadLocal<T> {
    [__SharedOnly("a value that is not thread-safe is reached through 'with (var value = local.enter())'")]
    get(): T { return _slot_value(_slot()); }

    set([Move] value: T) {
        _slots = _with_slot<ThreadLocal<T>, T>(_slots, this);
        _slot().value = value;
    }

    is_set(): bool { return _slot() !== __null; }

    clear() {
        var slot: _AnySlot = _slot();
        _slots = _without_slot(_slots, slot);
    }

    enter(): ThreadLocalGuard<T> { return ThreadLocalGuard<T>(this); }

    _slot(): _Slot<ThreadLocal<T>, T> { return _find_slot<ThreadLocal<T>, T>(_slots, this); }
}

[Value] [Isolated] [__Exit]
export struct ThreadLocalGuard<T> {
    var _local: ThreadLocal<T>;

    construct(source: ThreadLocal<T>) { _local = source; }

    enter(): T { return _slot_value(_local._slot()); }
    exit() {}
}

# Outside a task, a TaskLocal is a ThreadLocal.
_task_slots(): Array<_AnySlot> { return _in_task() ? _worker.current.locals : _slots; }

_set_task_slots(slots: Array<_AnySlot>) {
    if (_in_task()) { _worker.current.locals = slots; } else { _slots = slots; }
}

[Shared]
export struct TaskLocal<T> {
    [__SharedOnly("a value that is not thread-safe is reached through 'with (var value = local.enter())'")]
    get(): T { return _slot_value(_slot()); }

    set([Move] value: T) {
        _set_task_slots(_with_slot<TaskLocal<T>, T>(_task_slots(), this));
        _slot().value = value;
    }

    is_set(): bool { return _slot() !== __null; }

    clear() {
        var slot: _AnySlot = _slot();
        _set_task_slots(_without_slot(_task_slots(), slot));
    }

    enter(): TaskLocalGuard<T> { return TaskLocalGuard<T>(this); }

    _slot(): _Slot<TaskLocal<T>, T> { return _find_slot<TaskLocal<T>, T>(_task_slots(), this); }
}

[Value] [Isolated] [__Exit]
export struct TaskLocalGuard<T> {
    var _local: TaskLocal<T>;

    construct(source: TaskLocal<T>) { _local = source; }

    enter(): T { return _slot_value(_local._slot()); }
    exit() {}
}
