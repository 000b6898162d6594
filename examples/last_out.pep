# expect: assertion
# A stale read. Each worker marks itself done and then looks at the other, so
# that the last one out turns off the lights. No interleaving breaks this, and
# it is verified with --memory sc. But Pepper's atomics are release/acquire:
# both loads may miss the other thread's store.
import async;

const day_done = async.Atomic<int>(0);
const night_done = async.Atomic<int>(0);
const lights = async.Atomic<int>(1);

day_shift() {
    day_done.store(1);
    if (night_done.load() == 1) {
        lights.store(0);
    }
}

night_shift() {
    night_done.store(1);
    if (day_done.load() == 1) {
        lights.store(0);
    }
}

main(): int {
    var day = async.Thread.spawn(day_shift);
    var night = async.Thread.spawn(night_shift);
    day.join();
    night.join();
    assert(lights.load() == 0, "the last one out turned off the lights");
    return 0;
}
