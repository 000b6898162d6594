# The tasks of the loose build, each of which is a thread. Package explore/loose says why its
# runs include all of the real ones.
#
# Wherever a real task can be parked, the thread comes to a kernel operation before it runs any
# more of the program. A call that this build cannot stand in for ends the search.

[__Intrinsic] __spawn_beside(body: () => void, name: __text): __thread {}
[__Intrinsic] __pause(count: int): int {}
[__Intrinsic] __acts(manner: int) {}
[__Intrinsic] __pick(count: ulong): ulong {}
[__Intrinsic] __can_fire(timer: __timer): bool {}

struct _Stop {
    var stopping: bool;
}

struct _Census {
    var living: ulong;
    var yields: ulong; # only if the program has timers
}

# How a task came to its worker.
enum _Origin { First, Job, BesideJob }

# What the tasks of one runtime share.
[Value]
struct _Runtime {
    var stop: __cell<_Stop>;
    var census: __cell<_Census>;
    var backend: Backend;
    var stack_size: ulong;
    var origin: _Origin; # each task has its own; First also for the first task's mates
}

trait _AnyResult {}

struct _JobResult<T> {
    var value: T;
}

extend _JobResult<T> with _AnyResult;

[ThreadLocal]
var _runtime: _Runtime;

# Null in a thread that is no task. It is cancelled once it has noticed that.
[ThreadLocal]
var _own_task: _Task;

_in_loose_task(): bool {
    if (__uses("_run_loosely")) { return _own_task !== __null; } else { return false; }
}

# Lets the others run.
_pause() { __pause(1); }

# An operation that no other thread can see, at which a task's mates can run.
_may_park() { __atomic_load(__atomic_new(false)); }

# Enough real yields let time pass, which no timer here would account for.
_yield_loosely() {
    if (__uses("_deadline_in") || __uses("_check_timeout") || __uses("Thread.sleep") || __uses("Condition.wait_for")) {
        if (_in_loose_task()) {
            if (++__enter(_runtime.census).yields == _YIELDS_PER_MILLISECOND) { __unmodelled("tasks yield so often that time passes"); }
            __acts(_ADDS);
            __leave(_runtime.census, _RELAXED);
        }
    }
    _pause();
}

_run_loosely(options: RuntimeOptions, body: () => void) {
    if (__uses("ThreadLocal.set") || __uses("RuntimeOptions.blocking_threads")) { __unmodelled("it matters which thread runs a task"); }
    if (_own_task !== __null) { __fail("async.run: already inside async.run"); }
    var runtime = _Runtime();
    runtime.stop = __cell_new(_Stop());
    runtime.census = __cell_new(_Census());
    runtime.backend = _open_backend(options._backend);
    runtime.stack_size = options._stack_size;
    var first = __once(() => {
        body();
        _release_task_locals();
        __enter(_runtime.stop).stopping = true;
        __leave(_runtime.stop, _RELAXED);
    });
    _start_beside(runtime, first);
    {
        var census = __enter(runtime.census);
        __acts(_DRAINS | _CONSUMES);
        while (census.living > 0) { __await(runtime.census, 0, 0); }
    }
    __leave(runtime.census, _ACQUIRE);
    _pause();
}

# Counts a task that is about to start, and gives the cell by which it is cancelled and joined.
_enrol(runtime: _Runtime, local: bool): __cell<_Switch> {
    __enter(runtime.census).living++;
    __acts(_ADDS);
    if (local && __peek(runtime.stop).stopping) { __unmodelled("a local task starts during a shutdown, which may never cancel it"); }
    __leave(runtime.census, _RELAXED);
    var fate = _Switch();
    fate.stop = runtime.stop;
    return __cell_new(fate);
}

# The body comes from __once.
_start_beside(runtime: _Runtime, body: () => void): __cell<_Switch> {
    var fate = _enrol(runtime, true);
    if (runtime.origin == _Origin.Job) { runtime.origin = _Origin.BesideJob; }
    __spawn_beside(() => {
        _begin_task(runtime, fate);
        body();
        _end_task(__null);
    }, "task");
    return fate;
}

_begin_task(runtime: _Runtime, fate: __cell<_Switch>) {
    __stack_size(runtime.stack_size);
    _runtime = runtime;
    _own_task = _Task();
    _own_task.switch = fate;
    _pause();
}

# For a job, this stands for the moment at which its owner learns of its end.
_end_task(result: _AnyResult) {
    {
        var fate = __enter(_own_task.switch);
        fate.finished = true;
        fate.result = result;
    }
    __leave(_own_task.switch, _RELEASE);
    __enter(_runtime.census).living--;
    __acts(_ADDS | _FILLS);
    __leave(_runtime.census, _RELEASE);
}

_spawn_local_loosely<T>(body: () => T): Task<T> {
    if (!_in_loose_task()) { __fail("Task.spawn_local: not inside async.run"); }
    var task = Task<T>();
    task._core = _Task();
    var work: () => void;
    if (__is_void<T>()) {
        work = __once(() => {
            body();
            _release_task_locals();
        });
    } else {
        work = __once(() => {
            task._value = body();
            _release_task_locals();
        });
    }
    task._core.switch = _start_beside(_runtime, work);
    return task;
}

_result_of<T: Shared>(body: shared () => T): _AnyResult {
    if (__counted<T>()) { __unmodelled("the result of a task has a destructor, which its worker may run between turns"); }
    var result = _JobResult<T>();
    result.value = body();
    return result;
}

_spawn_loosely<T: Shared>(body: shared () => T): Task<T> {
    if (!_in_loose_task()) { __fail("async.spawn: not inside async.run"); }
    var runtime = _runtime;
    var fate = _enrol(runtime, false);
    runtime.origin = _Origin.Job;
    var work = __once<shared () => _AnyResult>(() => { return _result_of<T>(body); });
    __spawn(() => {
        _begin_task(runtime, fate);
        var result = work();
        _release_task_locals();
        _end_task(result);
    }, "task");
    var task = Task<T>();
    task._stands_in = true;
    task._core = _Task();
    task._core.switch = fate;
    return task;
}

_block_loosely<T: Shared>(body: shared () => T): T {
    var fate = __cell_new(_Switch());
    var work = __once<shared () => _AnyResult>(() => { return _result_of<T>(body); });
    __join(__spawn(() => {
        _pause();
        var result = work();
        __enter(fate).result = result;
        __leave(fate, _RELAXED);
    }, "blocking call"));
    var task = Task<T>();
    _collect(task, __enter(fate));
    __leave(fate, _RELAXED);
    _pause();
    return task._value;
}

# Part of an action.
_collect<T>(task: Task<T>, fate: _Switch) {
    if (fate.result is _JobResult<T>(made)) { task._value = made.value; }
}

# A shutdown cancels a local task even if that never notices.
_join_loosely<T>(task: Task<T>): _Waited {
    var (core, vigil) = (task._core, _Vigil(__null));
    if (_in_loose_task() && _own_task.switch === core.switch) { __fail("Task.join: a task cannot join itself"); }
    var stopped = false;
    var joined = false;
    while (!joined) {
        {
            var fate = __enter(core.switch);
            if (!_in_loose_task() && !fate.finished) { __fail("Task.join: not inside async.run"); }
            joined = vigil.admits(core.switch, fate.finished) || fate.finished;
            if (joined) {
                stopped = __peek(fate.stop).stopping;
                core.cancelled = core.cancelled || fate.cancelled;
                _collect(task, fate);
            }
        }
        __leave(core.switch, _acquire_if(joined));
        if (!joined && !vigil.persists()) {
            if (vigil.waited == _Waited.Cancelled && !task._stands_in && _runtime.origin == _Origin.BesideJob) {
                __unmodelled("a worker may panic as all its tasks join each other");
            }
            return vigil.waited;
        }
    }
    if (__pause(stopped && !task._stands_in && !core.cancelled ? 2 : 1) == 1) { core.cancelled = true; }
    return _Waited.Ready;
}

_cancel_loosely(cell: __cell<_Switch>, job: bool) {
    {
        var fate = __enter(cell);
        if (job || !fate.finished) { fate.cancelled = true; }
    }
    __leave(cell, _RELAXED);
}

_is_finished_loosely(cell: __cell<_Switch>): bool {
    var finished = __enter(cell).finished;
    __leave(cell, _acquire_if(finished));
    return finished;
}

# Each worker notices a shutdown in its own time.
_is_cancelled_loosely(): bool {
    if (!_in_loose_task()) { return false; }
    if (_own_task.cancelled) { return true; }
    var stopping = __enter(_runtime.stop).stopping;
    var cancelled = __peek(_own_task.switch).cancelled;
    __leave(_runtime.stop, _RELAXED);
    _own_task.cancelled = cancelled || stopping && __choose(2) == 1;
    return _own_task.cancelled;
}

# Whether a real task's own flag may say that it is cancelled. That of a job is set only once it asks, or gets the letter.
_has_heard_of_cancel(): bool {
    if (__uses("Task.cancel")) {
        if (_runtime.origin == _Origin.Job && !_own_task.cancelled && __choose(2) == 1) { return false; }
    }
    return _is_cancelled_loosely();
}

# Nothing tells a sleep that is cut short from one that ends, unless it cannot end.
_sleep_loosely(milliseconds: ulong) {
    var own = __timer_new(milliseconds);
    var vigil = _Vigil(own);
    if (vigil.timer !== __null && vigil.timer !== own) { _yield_loosely(); } # as it does once its limit has passed
    if (vigil.timer === __null) {
        __watch();
        vigil.admits(_no_cell(), false);
        __leave(_no_cell(), _RELAXED);
    }
    vigil.persists();
}
