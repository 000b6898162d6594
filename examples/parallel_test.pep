# Proofs about parallel_for, for small loops: pepcheck test examples
import async;
import "parallel";

# Counts how often each of four indices has run, in four bits each.
[Shared]
struct Tally {
    const runs: async.Atomic<ulong>;

    construct() { runs = async.Atomic<ulong>(0); }

    add(index: ulong) { runs.fetch_add((1 as ulong) << (4 * index)); }
}

with_pool(threads: ulong, body: () => void) {
    run_parallel(async.RuntimeOptions().workers(1).blocking_threads(threads), body);
}

[Test]
each_index_runs_once() {
    with_pool(2, () => {
        var tally = Tally();
        parallel_for(3, 1, 2, (index: ulong) => { tally.add(index); });
        expect_equal(tally.runs.load(), 0x111);
    });
}

[Test]
the_last_chunk_may_be_short() {
    with_pool(1, () => {
        var tally = Tally();
        parallel_for(3, 2, 1, (index: ulong) => { tally.add(index); });
        expect_equal(tally.runs.load(), 0x111);
    });
}

[Test]
an_empty_loop_runs_nothing() {
    with_pool(1, () => { parallel_for(0, 4, 1, (index: ulong) => { panic("there is no index"); }); });
}

[Test]
nested_loops_cannot_starve_one_thread() {
    with_pool(1, () => {
        var tally = Tally();
        parallel_for(2, 1, 1, (row: ulong) => {
            parallel_for(2, 1, 1, (column: ulong) => { tally.add(2 * row + column); });
        });
        expect_equal(tally.runs.load(), 0x1111);
    });
}

[Test] [ShouldPanic("a chunk needs at least one index")]
an_empty_chunk_is_refused() {
    parallel_for(1, 0, 0, (index: ulong) => {});
}
