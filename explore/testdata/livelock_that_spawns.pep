# bugs: livelock
# The cycle fills and empties a thread's slot.
import async;

const ready = async.Atomic<bool>(false);

main(): int {
    while (!ready.load()) {
        async.Thread.spawn(() => { ready.load(); }).join();
    }
    return 0;
}
