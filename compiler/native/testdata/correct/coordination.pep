# RwLock, Semaphore, Barrier, Latch, Once and thread-local variables together.
import async;

[Shared]
struct Pair {
    const left = async.Atomic<int>(0);
    const right = async.Atomic<int>(0);
}

const pair = async.RwLock<Pair>(Pair());
const permits = async.Semaphore(1);
const inside = async.Atomic<int>(0);
const round = async.Barrier(3);
const done = async.Latch(3);
const once = async.Once();
const calls = async.Atomic<int>(0);

[ThreadLocal]
var mine: int = 40;

work(id: int) {
    mine += id;
    once.call(() => { calls.fetch_add(1); });
    with (var p = pair.write()) {
        p.left.fetch_add(1);
        p.right.fetch_add(1);
    }
    with (var p = pair.read()) { assert(p.left.load() == p.right.load(), "no half update"); }
    round.wait();
    permits.acquire();
    assert(inside.fetch_add(1) == 0, "one permit");
    inside.fetch_sub(1);
    permits.release();
    assert(mine == 40 + id, "a copy for each thread");
    done.count_down();
}

main(): int {
    async.Thread.spawn(() => { work(1); });
    async.Thread.spawn(() => { work(2); });
    work(3);
    done.wait();
    assert(calls.load() == 1, "the body ran once");
    return 0;
}
