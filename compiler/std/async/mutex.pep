# Mutex and Condition, which are the kernel's lock and condition.

[Shared]
[__StructOnly("a Mutex protects a struct; for a number use 'async.Atomic<T>'")]
export struct Mutex<T> {
    const _lock: __lock<T>;

    construct([Move] value: T) { _lock = __lock_new(value); }

    lock(): MutexGuard<T> {
        _acquire();
        return MutexGuard<T>(true, this);
    }

    try_lock(): MutexGuard<T> { return MutexGuard<T>(_try_acquire(), this); }

    [__Fresh]
    replace([Move] value: T): T {
        _acquire();
        var old = __lock_swap(_lock, move(value));
        _release();
        return old;
    }

    is_held(): bool { return __lock_held(_lock); }

    condition(): Condition<T> { return Condition<T>(this); }

    _acquire() {
        if (__lock_held(_lock)) { __fail("Mutex.lock: the caller already holds this Mutex"); }
        __lock(_lock);
    }

    _try_acquire(): bool { return __try_lock(_lock); }

    _release() { __unlock(_lock); }
}

[Value] [Isolated] [__Exit]
export struct MutexGuard<T> {
    var locked: bool;
    var _mutex: Mutex<T>;

    construct(source: Mutex<T>, wait: bool = true) {
        _mutex = source;
        if (wait) { source._acquire(); }
        locked = wait || source._try_acquire();
    }

    # Wraps an attempt that is over, so that lock does not reach try_lock's code.
    construct(acquired: bool, source: Mutex<T>) {
        locked = acquired;
        _mutex = source;
    }

    enter(): T {
        if (!locked) { return __default<T>(); }
        return __lock_value(_mutex._lock);
    }

    exit() {
        if (!locked) { return; }
        locked = false;
        _mutex._release();
    }
}

[Shared]
export struct Condition<T> {
    const _mutex: Mutex<T>;
    const _condition: __condition;

    construct(mutex: Mutex<T>) {
        _mutex = mutex;
        _condition = __condition_new(mutex._lock);
    }

    wait() {
        _require_lock("Condition.wait");
        _sleep();
    }

    wait_for(milliseconds: ulong): bool {
        _require_lock("Condition.wait_for");
        return _sleep_until(__timer_new(milliseconds));
    }

    wait_while([Locked] predicate: (T) => bool) {
        _require_lock("Condition.wait_while");
        while (predicate(__lock_value(_mutex._lock))) { _sleep(); }
    }

    wait_while_for(milliseconds: ulong, [Locked] predicate: (T) => bool): bool {
        _require_lock("Condition.wait_while_for");
        var timer = __timer_new(milliseconds);
        while (predicate(__lock_value(_mutex._lock))) {
            if (milliseconds == 0 || __timer_fired(timer)) { return false; }
            _sleep_until(timer);
        }
        return true;
    }

    notify_one() { __notify_one(_condition, _mutex._lock); }
    notify_all() { __notify_all(_condition, _mutex._lock); }

    _require_lock(call: __text) {
        if (!__lock_held(_mutex._lock)) { __fail(__text_concat(call, ": the caller does not hold the Mutex")); }
    }

    _sleep() { __wait(_condition, _mutex._lock); }
    _sleep_until(timer: __timer): bool { return __wait_until(_condition, _mutex._lock, timer); }
}
