# A timer that starts between two joins runs during the second.
# clock: idle
# bugs: assertion
import async;
main(): int {
    var a = async.Thread.spawn(() => { });
    var b = async.Thread.spawn(() => { async.Thread.sleep(20); });
    a.join();
    var limit = async.timeout(10);
    b.join();
    assert(!limit.is_expired(), "took too long");
    return 0;
}
