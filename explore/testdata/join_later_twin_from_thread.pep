# bugs: assertion
# outcomes: done
# Only one of two identical threads can finish. A third waits for the second, and
# nothing waits for the third.
import async;

const permits = async.Semaphore(1);

start(): async.Thread { return async.Thread.spawn(() => { permits.acquire(); }); }

main(): int {
    start();
    var second = start();
    async.Thread.spawn(() => {
        second.join();
        assert(false, "joined");
    });
    print("done");
    return 0;
}
