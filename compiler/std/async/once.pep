# Once and Lazy. The thread that runs the body has the mark _SHARED. Finishing
# releases, and only a call that finds the body finished acquires.
#
# They know nothing of tasks: a wait holds up the worker, and a call counts as
# nested if any task of the same worker is running the body.

struct _Outcome<T> {
    var running: bool;
    var made: _Node<T>; # null until the body has returned
    var runner: _Letter; # stands for the worker that is running the body, if one is
}

_runs_here<T>(cell: __cell<_Outcome<T>>, outcome: _Outcome<T>): bool {
    if (__uses("run_with")) {
        if (outcome.runner !== __null && _is_for_this_worker(outcome.runner)) { return true; }
    }
    return __marked(cell, _SHARED);
}

# Gives the body's value, or Empty if the caller is now to run it and then _publish.
_claim<T>(cell: __cell<_Outcome<T>>): T? {
    var value: T?;
    var nested = false;
    {
        var outcome = __enter(cell);
        if (__uses("_run_loosely")) {
            if (outcome.running && _in_loose_task()) { __unmodelled("a task holds up its worker while it waits for a Once"); }
        }
        while (outcome.running && !_runs_here(cell, outcome)) { __await(cell, 0, _SHARED); }
        nested = outcome.running;
        if (__uses("run_with")) {
            if (nested && !__marked(cell, _SHARED)) { __hazard("false re-entry"); }
        }
        if (outcome.made !== __null) {
            value = Optional<T>.Value(outcome.made.value);
        } else if (!nested) {
            outcome.running = true;
            __mark(cell, _SHARED);
            if (__uses("run_with")) {
                if (_in_task()) { outcome.runner = _Letter(_worker.hub, _worker.index, _Subject.Wake, 0); }
            }
        }
    }
    __leave(cell, _acquire_if(value is Value));
    if (nested) { __fail("Once.call: the body called 'call' on the Once that is running it"); }
    return value;
}

_publish<T>(cell: __cell<_Outcome<T>>, value: T) {
    {
        var made = _Node<T>(value);
        var outcome = __enter(cell);
        outcome.made = made;
        outcome.running = false;
        outcome.runner = __null;
        __unmark(cell, _SHARED);
        __signal(cell, 0, true);
    }
    __leave(cell, _RELEASE);
}

_published<T>(cell: __cell<_Outcome<T>>): bool {
    var done = __enter(cell).made !== __null;
    __leave(cell, _acquire_if(done));
    return done;
}

[Shared]
export struct Once {
    const _cell: __cell<_Outcome<bool>>;

    construct() { _cell = __cell_new(_Outcome<bool>()); }

    call(body: ThreadBody) {
        if (_claim(_cell) is Value) { return; }
        body();
        _publish(_cell, true);
    }

    is_done(): bool { return _published(_cell); }
}

[Shared]
export struct Lazy<T: Shared> {
    const _cell: __cell<_Outcome<T>>;
    const _initializer: shared () => T;

    construct(initializer: shared () => T) {
        _cell = __cell_new(_Outcome<T>());
        _initializer = initializer;
    }

    get(): T {
        if (_claim(_cell) is Value(built)) { return built; }
        var value = _initializer();
        _publish(_cell, value);
        return value;
    }

    is_built(): bool { return _published(_cell); }
}
