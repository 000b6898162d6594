import async;

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);

main(): int {
    var other = async.Thread.spawn(() => { y.store(1); x.store(2); });
    x.store(1);
    y.store(2);
    other.join();
    assert(x.load() != 1 || y.load() != 1, "one of the later stores wins");
    return 0;
}

#> assertion failed: one of the later stores wins, at line 11
#> 7 main: spawn other
#> 8 main: x.store(1); now 1
#> 9 main: y.store(2); now 2
#> 7 other: y.store(1); now 1
#> 7 other: x.store(2) (stale); now 1
#> 7 other: finish
#> 10 main: other.join()
#> 11 main: x.load() -> 1; now 1
#> 11 main: y.load() -> 1; now 1
#> 11 main: fail
#> this needs a reordered write: the store of other to x at late_store.pep:7 takes effect before the store of 1, which it has not seen; release/acquire atomics allow that
