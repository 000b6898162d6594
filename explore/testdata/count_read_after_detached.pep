# clock: idle
# outcomes: 0, 1, 2
# The worker has left the state when main loads the counter, but nobody joined it, so the load can be stale.
import async;

const count = async.Atomic<int>(0);

main() {
    async.Thread.spawn(() => { count.fetch_add(1); count.fetch_add(1); });
    var other = async.Thread.spawn(() => {});
    async.Thread.sleep(1);
    print(count.load());
    other.join();
}
