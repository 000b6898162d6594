# bugs: deadlock
# outcomes: done
# Each thread needs both permits, and they can take one each.
import async;

const permits = async.Semaphore(2);

both() {
    with (permits.permit()) {
        with (permits.permit()) {}
    }
}

main(): int {
    var threads = [async.Thread.spawn(both), async.Thread.spawn(both)];
    for (var thread in threads) { thread.join(); }
    print("done");
    return 0;
}
