# RwLock, in which writers come first. Readers await queue 0, and writers queue 1.
# A reader has the mark _SHARED, and the writer _EXCLUSIVE. Taking the lock acquires,
# and giving it back releases.
#
# To announce a writer counts as taking the lock: it only holds others back, so a run
# in which the writer instead arrives when it claims the lock does all the same things.

const _BARS_READERS = _EXCLUSIVE | _WAITING_WRITER;
const _BARS_WRITERS = _SHARED | _EXCLUSIVE;

struct _Access<T> {
    var readers: ulong;
    var waiting: ulong;
    var writing: bool;
    var held: _Node<T>; # so that replacing the value releases nothing in an action
    var parked: _Parked;

    construct(value: T) {
        held = _Node<T>(value);
        parked = _new_parked();
    }

    admits_reader(): bool { return !writing && waiting == 0; }
    admits_writer(): bool { return !writing && readers == 0; }
}

[Shared]
export struct RwLock<T: Shared> {
    const _cell: __cell<_Access<T>>;

    construct(value: T) { _cell = __cell_new(_Access<T>(value)); }

    read(): RwLockReadGuard<T> { return RwLockReadGuard<T>(this, true); }
    try_read(): RwLockReadGuard<T> { return RwLockReadGuard<T>(this, false); }
    write(): RwLockWriteGuard<T> { return RwLockWriteGuard<T>(this, true); }
    try_write(): RwLockWriteGuard<T> { return RwLockWriteGuard<T>(this, false); }

    replace(value: T): T {
        var old = _begin_write(true).value();
        _end_write(_Node<T>(value));
        return old;
    }

    _begin_read(wait: bool): T? {
        if (__uses("run_with")) {
            var may_wait = wait && !__marked(_cell, _EXCLUSIVE);
            var admits = (seen: _Access<T>) => seen.admits_reader();
            while (may_wait && _in_task() && !_has_door()) {
                var tried = _begin_read(false);
                if (tried is Value) { return tried; }
                _park_until(_cell, 0, _BARS_READERS, __null, false, admits);
            }
            if (may_wait && _has_door()) { _come_in_when(_cell, 0, _BARS_READERS, false, admits); } else { _come_in(_cell); }
        }
        var value: T?;
        var relocked = false;
        var next: _Letter;
        {
            var access = __enter(_cell, _role(wait));
            while (wait && !access.admits_reader() && !__marked(_cell, _EXCLUSIVE)) { __await(_cell, 0, _BARS_READERS); }
            relocked = wait && __marked(_cell, _EXCLUSIVE);
            if (access.admits_reader()) {
                access.readers++;
                __mark(_cell, _SHARED);
                value = Optional<T>.Value(access.held.value);
            }
            next = _go_out(access.parked);
        }
        __leave(_cell, _acquire_if(value is Value));
        _wake(next);
        if (relocked) { __fail("RwLock.read: the caller holds this RwLock for writing"); }
        return value;
    }

    _end_read() {
        _come_in(_cell);
        var woken: _Letter;
        var next: _Letter;
        {
            var access = __enter(_cell, _GIVES);
            access.readers--;
            __unmark(_cell, _SHARED);
            if (access.readers == 0) { woken = _signal(_cell, access.parked, 1, false); }
            next = _go_out(access.parked);
        }
        __leave(_cell, _RELEASE);
        _wake(woken);
        _wake(next);
    }

    # Takes a free lock in one action. Otherwise that action announces the writer.
    _begin_write(wait: bool): T? {
        _come_in(_cell);
        var value: T?;
        var next: _Letter;
        var reading = false;
        var writing = false;
        {
            var access = __enter(_cell, _role(wait));
            reading = __marked(_cell, _SHARED);
            writing = __marked(_cell, _EXCLUSIVE);
            if (access.admits_writer()) {
                value = _seize(access);
            } else if (wait && !reading && !writing) {
                access.waiting++;
                __mark(_cell, _WAITING_WRITER);
            }
            next = _go_out(access.parked, wait && !(value is Value));
        }
        __leave(_cell, _acquire_if(value is Value));
        _wake(next);
        if (!wait || value is Value) { return value; }
        if (writing) { __fail("RwLock.write: the caller already holds this RwLock for writing"); }
        if (reading) { __fail("RwLock.write: the caller already holds this RwLock for reading"); }
        if (__uses("run_with")) {
            var admits = (seen: _Access<T>) => seen.admits_writer();
            while (_in_task() && !_has_door()) {
                _park_until(_cell, 1, _BARS_WRITERS, __null, false, admits);
                if (_has_door()) { break; }
                value = _claim_write(false);
                if (value is Value) { return value; }
            }
            if (_has_door()) { _come_in_when(_cell, 1, _BARS_WRITERS, true, admits); }
        }
        return _claim_write(true);
    }

    # The second action of a writer that has announced itself.
    _claim_write(wait: bool): T? {
        var value: T?;
        var next: _Letter;
        {
            var access = __enter(_cell, _role(wait));
            while (wait && !access.admits_writer()) { __await(_cell, 1, _BARS_WRITERS); }
            if (access.admits_writer()) {
                access.waiting--;
                __unmark(_cell, _WAITING_WRITER);
                value = _seize(access);
            }
            next = _go_out(access.parked);
        }
        __leave(_cell, _acquire_if(value is Value));
        _wake(next);
        return value;
    }

    _seize(access: _Access<T>): T? {
        access.writing = true;
        __mark(_cell, _EXCLUSIVE);
        return Optional<T>.Value(access.held.value);
    }

    # Swaps in the node, unless it is null.
    _end_write([Move] node: _Node<T>) {
        _come_in(_cell);
        var woken: _Letter;
        var next: _Letter;
        {
            var access = __enter(_cell, _GIVES);
            if (node !== __null) {
                var old = access.held;
                access.held = node;
                node = old;
            }
            access.writing = false;
            __unmark(_cell, _EXCLUSIVE);
            woken = _signal(_cell, access.parked, (access.waiting > 0) as int, access.waiting == 0);
            next = _go_out(access.parked);
        }
        __leave(_cell, _RELEASE);
        _wake(woken);
        _wake(next);
    }
}

export struct RwLockReadGuard<T: Shared> {
    var locked: bool;
    var _lock: RwLock<T>;
    var _value: T?;

    construct(source: RwLock<T>, wait: bool = true) {
        _lock = source;
        _value = source._begin_read(wait);
        locked = _value is Value;
    }

    destruct { exit(); }

    enter(): T { return _value.value_or(__default<T>()); }

    exit() {
        if (!locked) { return; }
        locked = false;
        _value = Optional<T>.Empty;
        _lock._end_read();
    }
}

export struct RwLockWriteGuard<T: Shared> {
    var locked: bool;
    var _lock: RwLock<T>;
    var _value: T?;

    construct(source: RwLock<T>, wait: bool = true) {
        _lock = source;
        _value = source._begin_write(wait);
        locked = _value is Value;
    }

    destruct { exit(); }

    enter(): T { return _value.value_or(__default<T>()); }

    exit() {
        if (!locked) { return; }
        locked = false;
        _value = Optional<T>.Empty;
        _lock._end_write(__null);
    }
}
