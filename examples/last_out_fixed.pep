# expect: verified
# The workers count down one atomic. A read-modify-write always sees the newest
# value, so exactly one of them finds that it is the last.
import async;

const working = async.Atomic<int>(2);
const lights = async.Atomic<int>(1);

shift() {
    if (working.fetch_sub(1) == 1) {
        lights.store(0);
    }
}

main(): int {
    var day = async.Thread.spawn(shift);
    var night = async.Thread.spawn(shift);
    day.join();
    night.join();
    assert(lights.load() == 0, "the last one out turned off the lights");
    return 0;
}
