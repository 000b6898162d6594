import async;

struct Pool { var free: int; }

const pool = async.Mutex<Pool>(Pool());
const changed = pool.condition();
const table = async.RwLock<int>(5);
const slots = async.Semaphore(1);
const gate = async.Latch(1);
const once = async.Once();
const level = async.Atomic<int>(0);

main(): int {
    with (var p = pool.try_lock()) {
        p.free = 2;
        changed.wait_for(1);
        changed.notify_all();
    }
    with (table.read()) {
        with (table.try_write()) {}
    }
    table.replace(6);
    with (slots.permit()) { slots.try_acquire(); }
    gate.count_down();
    gate.wait();
    once.call(() => { level.exchange(4); });
    level.compare_exchange(3, 1);
    level.compare_exchange(4, 1);
    level.fetch_sub(3);
    assert(false, "the end");
    return 0;
}

#> assertion failed: the end, at line 30
#> 14 main: pool.try_lock() -> true; takes
#> 16 main: changed.wait_for(); frees pool; pool holds Pool(2)
#> 16 main: wake from changed (timeout)
#> 16 main: pool.lock(); takes
#> 17 main: changed.notify_all()
#> 18 main: unlock pool; frees; now Pool(2)
#> 19 main: table.read(); takes; now 5
#> 20 main: table.try_write() -> false; now 5
#> 21 main: unlock table; frees; now 5
#> 22 main: table.replace(); takes; now 5
#> 22 main: unlock table; frees; now 6
#> 23 main: slots.permit(); now 0
#> 23 main: slots.try_acquire() -> false; now 0
#> 23 main: slots.release(); now 1
#> 24 main: gate.count_down(); now 0
#> 25 main: gate.wait(); now 0
#> 26 main: once.call(); takes
#> 26 main: level.exchange(4) -> 0; now 4
#> 26 main: finish once; frees
#> 27 main: level.compare_exchange(3, 1) -> false, found 4; now 4
#> 28 main: level.compare_exchange(4, 1) -> true; now 1
#> 29 main: level.fetch_sub(3) -> 1; now -2
#> 30 main: fail
#> this needs a timeout: the time of main runs out at locks.pep:16
