# ThreadLocal and TaskLocal: each thread and task has a table of the values that it has set.

# What a table knows of a variable. It is not counted, so a value does not keep its variable alive.
[Shared]
struct _Key {
    const number: ulong; # rises among the variables that one thread makes

    # The checker compares memory, so there it counts only where the order can be seen.
    construct(has_destructor: bool) {
        if (has_destructor || !__simulated()) { number = ++_keys_made; }
    }

    ==(other: _Key): bool { return this === other; }
    hash(): u64 { return __hash_mix(0, number); }
}

[ThreadLocal]
var _keys_made: ulong;

trait _AnySlot {}

struct _Slot<T> {
    var value: T;
}

extend _Slot<T> with _AnySlot;

# The table is in the order of setting. Its holder drops it when it is empty.
struct _Locals {
    var table: _Table<_Key, _AnySlot> = _Table<_Key, _AnySlot>();

    newest(): _Key {
        var at = table.entries.count - 1;
        while (!table.entries[at].live) { at--; }
        return table.entries[at].key;
    }
}

[ThreadLocal]
var _thread_locals: _Locals;

# Outside a task, a TaskLocal is a ThreadLocal.
_locals(of_task: bool): _Locals { return of_task && _in_task() ? _worker.current.locals : _thread_locals; }

_set_locals(of_task: bool, locals: _Locals) {
    if (of_task && _in_task()) { _worker.current.locals = locals; } else { _thread_locals = locals; }
}

_find_slot<T>(key: _Key, of_task: bool): _Slot<T> {
    var locals = _locals(of_task);
    if (locals !== __null) {
        if (locals.table.entry(key).value is _Slot<T>(slot)) { return slot; }
    }
    return __null;
}

_local_value<T>(key: _Key, of_task: bool): T {
    var slot = _find_slot<T>(key, of_task);
    if (slot === __null) { return __default<T>(); }
    return slot.value;
}

_make_slot<T>(key: _Key, of_task: bool): _Slot<T> {
    if (__uses("_run_loosely")) {
        if (!_in_loose_task()) { __unmodelled("it matters which tasks share a thread that has values of its own"); }
    }
    var slot = _find_slot<T>(key, of_task);
    if (slot !== __null) { return slot; }
    slot = _Slot<T>();
    if (_locals(of_task) === __null) { _set_locals(of_task, _Locals()); }
    _locals(of_task).table.insert(key, slot);
    return slot;
}

# The value goes last, as its destructor may use the table.
_clear_slot(key: _Key, of_task: bool) {
    var locals = _locals(of_task);
    if (locals === __null) { return; }
    var leaving = locals.table.entry(key);
    locals.table.remove(key);
    if (locals.table.count() == 0) { _set_locals(of_task, __null); }
}

# A task's values go newest first, and each destructor still sees the older ones.
_release_task_locals() {
    if (__uses("TaskLocal.set")) {
        while (_locals(true) !== __null) { _clear_slot(_locals(true).newest(), true); }
    }
}

# A thread's go in the order in which their variables were made, and no destructor sees any.
_release_thread_locals() {
    if (__uses("ThreadLocal.set") || __uses("TaskLocal.set")) {
        while (_thread_locals !== __null) {
            var entries = _thread_locals.table.entries;
            _thread_locals = __null;
            entries.sort((a, b) => _rank(a) < _rank(b) ? -1 : (_rank(a) > _rank(b)) as int);
            for (var i in 0..entries.count) { entries[i] = __default<_Entry<_Key, _AnySlot>>(); }
        }
    }
}

_rank(entry: _Entry<_Key, _AnySlot>): ulong { return entry.live ? entry.key.number : 0; }

[Shared]
export struct ThreadLocal<T> {
    const _key: _Key;

    construct() { _key = _Key(__counted<T>()); }
    destruct { clear(); }

    [__SharedOnly("a value that is not thread-safe is reached through 'with (var value = local.enter())'")]
    get(): T { return _local_value<T>(_key, false); }

    set([Move] value: T) { _make_slot<T>(_key, false).value = value; }
    is_set(): bool { return _find_slot<T>(_key, false) !== __null; }
    clear() { _clear_slot(_key, false); }
    enter(): ThreadLocalGuard<T> { return ThreadLocalGuard<T>(this); }
}

[Value] [Isolated] [__Exit]
export struct ThreadLocalGuard<T> {
    var _key: _Key;

    construct(source: ThreadLocal<T>) { _key = source._key; }

    enter(): T { return _local_value<T>(_key, false); }
    exit() {}
}

[Shared]
export struct TaskLocal<T> {
    const _key: _Key;

    construct() { _key = _Key(__counted<T>()); }

    destruct {
        clear();
        _clear_slot(_key, false);
    }

    [__SharedOnly("a value that is not thread-safe is reached through 'with (var value = local.enter())'")]
    get(): T { return _local_value<T>(_key, true); }

    set([Move] value: T) { _make_slot<T>(_key, true).value = value; }
    is_set(): bool { return _find_slot<T>(_key, true) !== __null; }
    clear() { _clear_slot(_key, true); }
    enter(): TaskLocalGuard<T> { return TaskLocalGuard<T>(this); }
}

[Value] [Isolated] [__Exit]
export struct TaskLocalGuard<T> {
    var _key: _Key;

    construct(source: TaskLocal<T>) { _key = source._key; }

    enter(): T { return _local_value<T>(_key, true); }
    exit() {}
}
