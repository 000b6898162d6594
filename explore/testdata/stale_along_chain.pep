# outcomes: 0, 1, 2
# A failed exchange learns that the write has been done, and acquires nothing. That knowledge reaches
# main only by way of a spawn, a lock, an atomic and a join.
import async;

struct Box { var told: bool; }

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);
const lock = async.Mutex<Box>(Box());
const relayed = async.Atomic<bool>(false);
const heard = async.Atomic<bool>(false);

tell() { with (var box = lock.lock()) { box.told = true; } }

relay() {
    var told = false;
    with (var box = lock.lock()) { told = box.told; }
    if (told) { relayed.store(true); }
}

main() {
    var writer = async.Thread.spawn(() => { x.store(1); y.store(1); });
    var teller = async.Thread.spawn(() => {
        if (!y.compare_exchange(0, 0)) { async.Thread.spawn(tell).join(); }
    });
    var relayer = async.Thread.spawn(relay);
    async.Thread.spawn(() => { heard.store(relayed.load()); }).join();
    var seen = heard.load() ? x.load() : 2;
    writer.join();
    teller.join();
    relayer.join();
    print(seen);
}
