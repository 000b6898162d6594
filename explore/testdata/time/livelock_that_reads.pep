# clocks: any=livelock idle=livelock 500ms=livelock
# The time never repeats, but all else does.
import async;
import os;

const done = async.Atomic<bool>(false);
main() {
    var started = os.Instant.now();
    while (!done.load()) {
        async.Thread.sleep(1000);
        if (started.elapsed().seconds() >= 3) { print("still waiting"); }
    }
}
