# Mutex and Condition, which are the kernel's lock and condition.

[Shared]
[__StructOnly("a Mutex protects a struct; for a number use 'async.Atomic<T>'")]
export struct Mutex<T> {
    const _lock: __lock<T>;
    const _gate: __cell<_Gate>; # null in a program without tasks

    construct([Move] value: T) {
        _lock = __lock_new(value);
        if (__uses("run_with")) { _gate = __cell_new(_Gate()); }
    }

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
        if (__uses("run_with")) { _pass_gate(_gate); }
        if (__uses("_run_loosely")) { _may_park(); } # even if package abstract leaves the lock out
        __lock(_lock);
    }

    _try_acquire(): bool {
        if (__uses("run_with")) {
            var passed = _try_gate(_gate, false);
            if (passed) { __lock(_lock); }
            return passed;
        } else {
            return __try_lock(_lock);
        }
    }

    _release() {
        if (__uses("run_with")) {
            var woken = _open_gate(_gate);
            __unlock(_lock);
            _wake(woken);
        } else {
            __unlock(_lock);
        }
    }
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
    const _gate: __cell<_Gate>; # where tasks wait; null in a program without them
    const _of_tasks: __condition; # likewise in the loose build, if a notify_one could wake a task and a thread

    construct(mutex: Mutex<T>) {
        _mutex = mutex;
        _condition = __condition_new(mutex._lock);
        if (__uses("_run_loosely") && __uses("Condition.notify_one") && (__uses("_start") || __uses("_block_loosely"))) {
            _of_tasks = __condition_new(mutex._lock);
        }
        if (__uses("run_with")) { _gate = __cell_new(_Gate()); }
    }

    wait() {
        _require_lock("Condition.wait");
        _sleep(true);
    }

    wait_for(milliseconds: ulong): bool {
        _require_lock("Condition.wait_for");
        if (_in_task()) { _check_limit(milliseconds); }
        return _sleep_until(__timer_new(milliseconds), true);
    }

    wait_while([Locked] predicate: (T) => bool) {
        _require_lock("Condition.wait_while");
        while (predicate(__lock_value(_mutex._lock))) { _sleep(false); }
    }

    wait_while_for(milliseconds: ulong, [Locked] predicate: (T) => bool): bool {
        _require_lock("Condition.wait_while_for");
        var timer = _deadline_in(milliseconds);
        while (predicate(__lock_value(_mutex._lock))) {
            if (milliseconds == 0 || __timer_fired(timer)) { return false; }
            _sleep_until(timer, false);
        }
        return true;
    }

    notify_one() {
        __notify_one(_condition, _mutex._lock);
        if (__uses("run_with")) { _notify_tasks(_gate, false); }
        if (__loose()) {
            if (_of_tasks !== __null) { __notify_one(_of_tasks, _mutex._lock); }
        }
    }

    notify_all() {
        __notify_all(_condition, _mutex._lock);
        if (__uses("run_with")) { _notify_tasks(_gate, true); }
        if (__loose()) {
            if (_of_tasks !== __null) { __notify_all(_of_tasks, _mutex._lock); }
        }
    }

    var _queue: __condition {
        get {
            if (__loose()) { return _of_tasks !== __null && _in_loose_task() ? _of_tasks : _condition; } else { return _condition; }
        }
    }

    _require_lock(call: __text) {
        if (!__lock_held(_mutex._lock)) { __fail(__text_concat(call, ": the caller does not hold the Mutex")); }
    }

    # A bare wait is one that the program's own code may have to repeat.
    _sleep(bare: bool) {
        if (__uses("run_with")) {
            if (_in_task()) {
                _wait_in_task(_gate, _mutex, __null, bare);
                return;
            }
            _open_to_wait();
        }
        __wait(_queue, _mutex._lock);
        if (__uses("run_with")) { _pass_again(); }
    }

    _sleep_until(timer: __timer, bare: bool): bool {
        if (__uses("run_with")) {
            if (_in_task()) { return _wait_in_task(_gate, _mutex, timer, bare); }
            _open_to_wait();
        }
        var notified = __wait_until(_queue, _mutex._lock, timer);
        if (__uses("run_with")) { _pass_again(); }
        return notified;
    }

    _open_to_wait() {
        var woken = _open_gate(_mutex._gate);
        if (woken !== __null) { __hazard("silent unlock"); }
        _wake(woken);
    }

    # The kernel gives a thread the lock back without the gate.
    _pass_again() {
        __unlock(_mutex._lock);
        _mutex._acquire();
    }
}
