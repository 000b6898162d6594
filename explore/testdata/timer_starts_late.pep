# outcomes: 2, 3
# A timer's deadline depends on when it is made, here by the second of two spawns.
import async;
import os;

main(): int {
    var watcher = async.Thread.spawn(() => {
        var began = os.Instant.now();
        async.Thread.sleep(2);
        print(began.elapsed().milliseconds());
    });
    async.Thread.spawn(() => { async.Thread.sleep(1); }).join();
    watcher.join();
    return 0;
}
