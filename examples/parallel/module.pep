# parallel_for: a loop whose passes may run at the same time.

import async;

# Calls body once for each index below count, and returns when all those calls have.
#
# The indices are cut into chunks, which the caller and up to `helpers` threads of
# the blocking pool claim one at a time. The caller waits only for chunks that
# someone has claimed, never for a helper to start. So body may call parallel_for
# itself: a pool with no free thread makes a loop slower, and cannot stop it.
export parallel_for(count: ulong, chunk: ulong, helpers: ulong, body: shared (ulong) => void) {
    assert(chunk > 0, "parallel_for: a chunk needs at least one index");
    var loop = Loop(count, chunk, body);
    if (runtime_thread) {
        for (var i in 0..helpers) {
            async.Task<void>.spawn_local(() => { async.run_blocking<void>(() => { loop.work(); }); });
        }
        async.yield_now(); # lets those tasks reach the pool
    }
    loop.work();
    loop.unfinished.wait();
}

# Runs body as async.run_with does, with parallel_for free to use the pool.
export run_parallel(options: async.RuntimeOptions, body: () => void) {
    async.run_with(options, () => {
        runtime_thread = true;
        body();
        runtime_thread = false;
    });
}

# Only a task can hand work to the pool. Anywhere else, the caller does it all.
[ThreadLocal]
var runtime_thread: bool;

[Shared]
struct Loop {
    const count: ulong;
    const chunk: ulong;
    const body: shared (ulong) => void;
    const next: async.Atomic<ulong>;
    const unfinished: async.Latch; # counts chunks

    construct(count: ulong, chunk: ulong, body: shared (ulong) => void) {
        this.count = count;
        this.chunk = chunk;
        this.body = body;
        next = async.Atomic<ulong>(0);
        unfinished = async.Latch((count + chunk - 1) / chunk);
    }

    work() {
        var start = next.fetch_add(chunk);
        while (start < count) {
            for (var index in start..(count - start < chunk ? count : start + chunk)) {
                body(index);
            }
            unfinished.count_down();
            start = next.fetch_add(chunk);
        }
    }
}
