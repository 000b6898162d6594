# endless: true
# bugs: deadlock
# One thread can never go on, while main starts and joins others for ever.
import async;

const opened = async.Latch(1);

main(): int {
    async.Thread.spawn(() => { opened.wait(); });
    while (true) {
        async.Thread.spawn(() => { opened.is_ready(); }).join();
    }
    return 0;
}
