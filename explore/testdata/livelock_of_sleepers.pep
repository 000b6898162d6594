# clock: idle
# bugs: livelock
# In some states of this livelock only time can move.
import async;

const done = async.Atomic<bool>(false);

main(): int {
    async.Thread.spawn(() => {
        while (!done.load()) { async.Thread.sleep(3); }
    });
    while (!done.load()) { async.Thread.sleep(2); }
    return 0;
}
