import async;

const ready = async.Atomic<bool>(false);

main(): int {
    var loader = async.Thread.spawn(() => { ready.store(true); });
    async.Thread.sleep(100);
    assert(ready.load(), "loaded by now");
    return 0;
}

#> assertion failed: loaded by now, at line 8
#> 6 main: spawn loader
#> 7 main: sleep()
#> 8 main: ready.load() -> false; now false
#> 8 main: fail
#> a sleep orders nothing: that of main at sleep.pep:7 ends before loader has gone on
