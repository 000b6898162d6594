# clock: any
# outcomes: 1 2, 2 1
# Sleeps order threads only under the idle clock.
import async;

main(): int {
    var slow = async.Thread.spawn(() => {
        async.Thread.sleep(20);
        print(2);
    });
    async.Thread.sleep(10);
    print(1);
    slow.join();
    return 0;
}
