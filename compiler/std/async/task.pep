# Task, and the ways to start one and to give up a turn.

import "../os/time" as os;

export struct TaskError {
    const message: String;
    const _timed_out: bool;

    construct(message: String, timed_out: bool = false) {
        this.message = message;
        _timed_out = timed_out;
    }

    is_cancelled(): bool { return !_timed_out; }
    is_timed_out(): bool { return _timed_out; }
}

export struct Task<T> {
    var _core: _Task;
    var _value: T;
    var _stands_in: bool; # for a job, which any thread may run

    static spawn_local(body: () => T): Task<T> {
        if (__loose()) { return _spawn_local_loosely<T>(body); } else { return _start_local(body); }
    }

    static _start_local(body: () => T): Task<T> {
        if (_worker === __null) { __fail("Task.spawn_local: not inside async.run"); }
        var task = Task<T>();
        task._core = _worker.start(__once((self: _Task) => {
            task._value = body();
            _release_task_locals();
        }));
        return task;
    }

    join(): Result<T, TaskError> {
        var waited = _Waited.Ready;
        if (__loose()) {
            waited = _join_loosely(this);
        } else if (!_core.finished) {
            if (!_in_task()) { __fail("Task.join: not inside async.run"); }
            if (_worker.current === _core) { __fail("Task.join: a task cannot join itself"); }
            waited = _outlive(_core, true);
        }
        if (waited == _Waited.Cancelled) { return Result<T, TaskError>.Err(TaskError("the waiting task was cancelled")); }
        if (waited == _Waited.TimedOut) { return Result<T, TaskError>.Err(TaskError("the wait for the task timed out", true)); }
        if (_core.cancelled) { return Result<T, TaskError>.Err(TaskError("the task was cancelled")); }
        return Result<T, TaskError>.Ok(_value);
    }

    cancel() {
        if (__loose()) {
            _cancel_loosely(_core.switch, _stands_in);
        } else if (_stands_in) {
            _core.cancelled = true;
            if (!_core.finished) { _throw_switch(_core.switch); }
        } else if (!_core.finished) {
            _worker.cancel(_core);
        }
    }

    is_finished(): bool {
        if (__loose()) { return _is_finished_loosely(_core.switch); } else { return _core.finished; }
    }
}

extend Task<T> with _AnyTask;

# Parks the running task until another of its worker has finished.
_outlive(other: _Task, interruptible: bool): _Waited {
    var patience = _Patience(__null, interruptible);
    if (other.joiners === __null) { other.joiners = Array<_Task>(); }
    other.joiners.append(_worker.current);
    while (!other.finished) {
        var waited = patience.check();
        if (waited != _Waited.Ready) {
            other.joiners.remove_at(other.joiners.find(_worker.current).value());
            if (other.joiners.is_empty) { other.joiners = __null; }
            return waited;
        }
        if (other.job === __null) {
            __trace("joins", other.fiber, 0);
        } else if (interruptible) {
            __trace("joins", other.job, 0);
        } else {
            __trace("lends", other.job, 0);
        }
        patience.park(other.fiber, _JOINING);
    }
    return _Waited.Ready;
}

# Makes the job that runs body, and gives task a stand-in for it.
_job_for<T: Shared>(task: Task<T>, body: shared () => T): _Job {
    task._stands_in = true;
    task._core = _Task();
    task._core.number = _worker.stand_ins.add(task._core);
    task._core.handle = task;
    _worker.jobs++;
    var job = _Job();
    job.owner = _worker.index;
    job.stand_in = task._core.number;
    if (!__simulated()) { task._core.job = job; }
    job.body = __once<shared (_Job) => _Delivery>((self: _Job) => { return _delivery_of<T>(body()); });
    return job;
}

_delivery_of<T: Shared>(value: T): _Delivery {
    return __once<_Delivery>((stand_in: _Task) => {
        if (stand_in.handle is Task<T>(task)) { task._value = value; }
        stand_in.handle = __null;
    });
}

_start_job<T: Shared>(body: shared () => T, worker: ulong): Task<T> {
    if (_worker.alone) { _start_other_workers(); }
    var task = Task<T>();
    var job = _job_for(task, body);
    if (__uses("Task.cancel")) {
        job.switch = __cell_new(_Switch());
        task._core.switch = job.switch;
    }
    _post_job(_worker.hub, job, worker);
    return task;
}

export spawn<T: Shared>(body: shared () => T): Task<T> {
    if (__loose()) {
        return _spawn_loosely<T>(body);
    } else {
        if (_worker === __null) { __fail("async.spawn: not inside async.run"); }
        return _start_job(body, _worker.workers);
    }
}

export spawn_on_each_worker(body: shared () => void): Array<Task<void>> {
    var tasks = Array<Task<void>>();
    if (__loose()) {
        __unmodelled("it matters which thread runs a task");
    } else {
        if (_worker === __null) { __fail("async.spawn_on_each_worker: not inside async.run"); }
        while (tasks.count < _worker.workers) { tasks.append(_start_job<void>(body, tasks.count)); }
    }
    return tasks;
}

export run_blocking<T: Shared>(body: shared () => T): T {
    var task = Task<T>();
    if (__uses("run_with")) {
        if (_in_task()) {
            var hub = _worker.hub;
            if (_post_call(hub, _job_for(task, body))) {
                _worker.threads.append(Thread.spawn(() => { _serve_calls(hub); }, "async blocking"));
            }
            _outlive(task._core, false);
            return task._value;
        }
    }
    if (__uses("_run_loosely")) {
        if (_in_loose_task()) { return _block_loosely<T>(body); }
    }
    task._value = body();
    return task._value;
}

export yield_now() {
    if (__loose()) { _yield_loosely(); } else { _give_way(); }
}

_give_way() {
    if (!_in_task()) { return; }
    # Where a poll takes no time it takes a step, so that the checker can let time pass while it spins.
    if (__draws() && _worker.alarms.first !== __null && _accompanied) { __choose(1); }
    _worker.ready.push(_worker.current);
    _worker.pause();
}

# A sleep that is over at once is still a timer, and queues behind what its worker notices first.
_doze() {
    _worker.dozer = _worker.current;
    _worker.pause();
}

export is_cancelled(): bool {
    if (__loose()) { return _is_cancelled_loosely(); } else { return _in_task() && _worker.current.is_cancelled(); }
}

export sleep(milliseconds: ulong) {
    if (milliseconds > 0) {
        Thread.sleep(milliseconds);
    } else if (__loose()) {
        _yield_loosely();
    } else if (_in_task() && !is_cancelled()) {
        _doze();
    }
}

export sleep(duration: os.Duration) {
    sleep(duration.milliseconds() + ((duration.nanoseconds() % 1000000 > 0) as ulong));
}

_sleep_in_task(milliseconds: ulong) {
    if (is_cancelled()) { return; }
    _check_limit(milliseconds);
    var patience = _Patience(__null, true);
    if (patience.limit !== __null && patience.limit.has_passed()) {
        _doze();
        return;
    }
    patience.asleep = __timer_new(milliseconds);
    patience.limit = _Limit(patience.asleep, milliseconds, patience.limit);
    __trace("naps", patience.asleep, 0);
    patience.park(patience.asleep, 0);
}
