# Thread. A thread knows its own identity only if the program asks for it, so
# that threads with one body have equal states.

export type ThreadId = ulong;
export type ThreadBody = shared () => void;

export logical_cpus(): ulong { return __cpus(false); }
export physical_cpus(): ulong { return __cpus(true); }

const _next_thread_id = Atomic<ulong>(1);

[ThreadLocal]
var _current_thread: Thread;

[Shared]
export struct Thread {
    const _handle: __thread;
    const _joined: __atomic<bool>;

    # With Thread.current, the object exists before its thread does, and this
    # replaces the two fields above: it holds the handle from spawn until join.
    const _joinable: __atomic<__thread>;

    const _id: ThreadId;
    const _name: __text;
    const _finished: Atomic<bool>;

    # Starts the body, unless the program uses Thread.current.
    construct(body: ThreadBody, name: __text, stack_size: ulong, finished: Atomic<bool>) {
        _finished = finished;
        if (__uses("Thread.id")) { _id = _next_thread_id.fetch_add(1); }
        if (__uses("Thread.name")) { _name = name; }
        if (__uses("Thread.current")) {
            _joinable = __atomic_new(__default<__thread>());
        } else {
            _joined = __atomic_new(false);
            _handle = _start(body, name, stack_size);
        }
    }

    static spawn(body: ThreadBody, name: String = "", stack_size: ulong = 0): Thread {
        var finished = _finished_flag();
        if (__uses("Thread.is_finished")) { body = _then_raise(body, finished); }
        var thread = Thread(body, _frozen(name._text), stack_size, finished);
        if (__uses("Thread.current")) {
            __atomic_store(thread._joinable, _start(_as_thread(thread, body), _frozen(name._text), stack_size));
        }
        return thread;
    }

    static current(): Thread {
        if (_current_thread === __null) { _current_thread = Thread(__null, "main", 0, _finished_flag()); }
        return _current_thread;
    }

    static sleep(milliseconds: ulong) {
        if (milliseconds == 0) { return; }
        if (__uses("run_with")) {
            if (_in_task()) {
                _sleep_in_task(milliseconds);
                return;
            }
        }
        if (__uses("_run_loosely")) {
            if (_in_loose_task()) {
                _sleep_loosely(milliseconds);
                return;
            }
        }
        __sleep(__timer_new(milliseconds));
    }

    id(): ThreadId { return _id; }
    name(): String { return __string(_name); }
    is_finished(): bool { return _finished.load(); }

    is_joinable(): bool {
        if (__uses("Thread.current")) {
            return __atomic_load(_joinable) !== __null;
        } else {
            return !__atomic_load(_joined);
        }
    }

    join() {
        if (__uses("_run_loosely")) {
            if (_in_loose_task()) { __unmodelled("a task holds up its worker while it joins a thread"); }
        }
        var handle: __thread;
        if (__uses("Thread.current")) {
            if (Thread.current() === this) { _joins_itself(); }
            handle = __atomic_exchange(_joinable, handle);
        } else {
            if (__is_caller(_handle)) {
                __fetch_or(_joined, false); # the steps of a second join, which the checker may take this for
                _joins_itself();
            }
            if (!__atomic_exchange(_joined, true)) { handle = _handle; }
        }
        if (handle === __null) { __fail("Thread.join: the thread was already joined, or was not started by Thread.spawn"); }
        __join(handle);
    }
}

_joins_itself() { __fail("Thread.join: a thread cannot join itself"); }

_finished_flag(): Atomic<bool> {
    if (__uses("Thread.is_finished")) { return Atomic<bool>(false); } else { return __null; }
}

_then_raise(body: ThreadBody, flag: Atomic<bool>): ThreadBody {
    return () => {
        body();
        flag.store(true);
    };
}

_as_thread(thread: Thread, body: ThreadBody): ThreadBody {
    return () => {
        _current_thread = thread;
        body();
    };
}

_start(body: ThreadBody, name: __text, stack_size: ulong): __thread {
    _note_company();
    return __spawn(() => {
        __stack_size(stack_size);
        _note_company();
        body();
        _release_thread_locals();
        __release_thread_locals();
    }, name);
}

# False while the program has only ever had one thread. Only workers and doors ask.
[ThreadLocal]
var _accompanied: bool;

_note_company() {
    if (__uses("_Worker.pause") || __uses("run_with") && __uses("_has_door")) { _accompanied = true; }
}
