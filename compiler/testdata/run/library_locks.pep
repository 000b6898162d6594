# Mutex, Condition, RwLock, Semaphore, Barrier, Latch, Once and Lazy.
import async;
import [Atomic, Mutex, Thread] from async;

[Shared]
struct Price {
    const cents: int;
    construct(this.cents = 0) {}
    destruct { print($"drop {cents}"); }
}

mutexes() {
    var jobs = Mutex<int[]>([1]);
    var changed = jobs.condition();
    with (var list = jobs.lock()) {
        with (var again = jobs.try_lock()) { print("locked twice"); } else { print(jobs.is_held()); } # out: true
        print(changed.wait_while_for(1, (queued: int[]): bool => queued.count == 1)); # out: false
        print(changed.wait_while_for(0, (queued: int[]): bool => queued.count == 0)); # out: true
        while (changed.wait_for(1)) {}
    }
    print($"{jobs.is_held()} {jobs.replace(Array<int>())[0]}"); # out: false 1

    var feeder = Thread.spawn(() => {
        with (var list = async.MutexGuard<int[]>(jobs)) {
            list.append(2);
            changed.notify_one();
            while (!list.is_empty) { changed.wait(); }
        }
    });
    with (var list = jobs.lock()) {
        changed.wait_while((queued: int[]): bool => queued.is_empty);
        print(list.pop()); # out: 2
        changed.notify_all();
    }
    feeder.join();
    print(feeder.is_joinable()); # out: false
}

readers_and_writers() {
    var price = async.RwLock<Price>(Price(1));
    with (var seen = price.read()) {
        print($"{seen.cents} {price.try_read().locked} {price.try_write().locked}"); # out: 1 true false
    }
    var guard = price.write();
    print($"{guard.enter().cents} {price.try_read().locked} {price.try_write().locked}"); # out: 1 false false
    var writer = Thread.spawn(() => { price.replace(Price(2)); });
    Thread.sleep(1);
    guard.exit();
    guard.exit();
    writer.join(); # out: drop 1
    with (var seen = price.try_write()) { print(seen.cents); } # out: 2
} # out: drop 2

counters() {
    var slots = async.Semaphore(1);
    with (slots.permit()) { print(slots.try_acquire()); } # out: false
    slots.release();
    print($"{slots.try_acquire()} {slots.try_acquire()} {slots.try_acquire()}"); # out: true true false

    # More threads than the barrier's count: they meet in pairs.
    var meeting = async.Barrier(2);
    var finished = async.Latch(4);
    var leaders = Atomic<int>(0);
    print($"{finished.is_ready()} {async.Latch(0).is_ready()} {async.Barrier(0).wait()}"); # out: false true true
    for (var i in 0..4) {
        Thread.spawn(() => {
            if (meeting.wait()) { leaders.fetch_add(1); }
            finished.count_down();
        });
    }
    finished.wait();
    print($"{leaders.load()} {finished.is_ready()}"); # out: 2 true
}

only_once() {
    var once = async.Once();
    once.call(() => { print(once.is_done()); }); # out: false
    once.call(() => { print("ran twice"); });
    var builds = Atomic<int>(7);
    var lazy = async.Lazy<int>(() => builds.fetch_add(1));
    print($"{once.is_done()} {lazy.is_built()} {lazy.get()} {lazy.get()} {lazy.is_built()}"); # out: true false 7 7 true
}

main(): int {
    mutexes();
    readers_and_writers();
    counters();
    only_once();
    return 0;
}
