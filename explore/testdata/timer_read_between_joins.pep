# What a timer says between two joins is not what it says after both.
# clock: idle
# outcomes: false
import async;

main() {
    var limit = async.timeout(10);
    var quick = async.Thread.spawn(() => {});
    var slow = async.Thread.spawn(() => { async.Thread.sleep(20); });
    quick.join();
    var late = limit.is_expired();
    slow.join();
    print(late);
}
