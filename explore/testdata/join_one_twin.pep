# bugs: deadlock
# outcomes: done
# Only one of two identical threads can finish, and main waits for the second.
import async;

const permits = async.Semaphore(1);

main(): int {
    var threads = Array<async.Thread>();
    for (var i in 0..2) {
        threads.append(async.Thread.spawn(() => { permits.acquire(); }));
    }
    threads[1].join();
    print("done");
    return 0;
}
