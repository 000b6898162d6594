# Starting and stopping a runtime.

export enum Backend { Automatic, Epoll, IoUring, Kqueue, Iocp, Poll }

export struct RuntimeOptions {
    var _workers: ulong; # 0 for one on each CPU
    var _blocking_threads: ulong;
    var _stack_size: ulong;
    var _backend: Backend;

    construct() {
        _blocking_threads = 64;
        _stack_size = 256 * 1024;
    }

    workers(count: ulong): RuntimeOptions {
        if (count == 0) { __fail("RuntimeOptions.workers: 0 workers"); }
        _workers = count;
        return this;
    }

    blocking_threads(count: ulong): RuntimeOptions {
        if (count == 0) { __fail("RuntimeOptions.blocking_threads: 0 threads"); }
        _blocking_threads = count;
        return this;
    }

    stack_size(bytes: ulong): RuntimeOptions {
        if (bytes < 16384) { __fail("RuntimeOptions.stack_size: less than 16 KiB"); }
        _stack_size = bytes;
        return this;
    }

    backend(kind: Backend): RuntimeOptions {
        _backend = kind;
        return this;
    }
}

# The backends are those of Linux, and differ only in name.
_open_backend(kind: Backend): Backend {
    if (kind == Backend.Kqueue) { __fail("async.run: the Kqueue I/O backend is not available on this system"); }
    if (kind == Backend.Iocp) { __fail("async.run: the Iocp I/O backend is not available on this system"); }
    return kind == Backend.Automatic ? Backend.Epoll : kind;
}

export current_backend(): Backend {
    if (__loose()) {
        if (!_in_loose_task()) { __fail("async.current_backend: not inside async.run"); }
        return _runtime.backend;
    } else {
        if (_worker === __null) { __fail("async.current_backend: not inside async.run"); }
        return _worker.backend;
    }
}

export run(body: () => void) { run_with(RuntimeOptions(), body); }

export run_with(options: RuntimeOptions, body: () => void) {
    if (__loose()) { _run_loosely(options, body); } else { _run_workers(options, body); }
}

_run_workers(options: RuntimeOptions, body: () => void) {
    if (_worker !== __null) { __fail("async.run: already inside async.run"); }
    var backend = _open_backend(options._backend);
    var workers: ulong = 1;
    if (__uses("_start_job")) { workers = options._workers == 0 ? logical_cpus() : options._workers; }
    var hub = __cell_new(_Hub(workers, options._blocking_threads));
    _worker = _Worker(hub, 0, workers, backend, options._stack_size);
    _worker.start(__once((first: _Task) => {
        body();
        _release_task_locals();
        _post_stop(hub);
        _worker.stop();
    }));
    _work_to_the_end();
}

# The other workers have nothing to do before the first spawn. Until they start, the
# hub is private, and costs a search nothing.
_start_other_workers() {
    var hub = _worker.hub;
    var workers = _worker.workers;
    var backend = _worker.backend;
    var stack_size = _worker.stack_size;
    _worker.alone = false;
    _open_desks(hub);
    for (var index in 1..workers) {
        _worker.threads.append(Thread.spawn(() => {
            _worker = _Worker(hub, index, workers, backend, stack_size);
            _work_to_the_end();
        }, "async worker"));
    }
}

_work_to_the_end() {
    _worker.work();
    _close_poller(_worker);
    var threads = _worker.threads;
    _worker = __null;
    if (__uses("_job_for")) {
        for (var thread in threads) { thread.join(); }
    }
}
