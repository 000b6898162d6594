# bugs: deadlock
# outcomes: done
# A writer that arrives between two reads of one thread waits for the first, and holds
# back the second. No thread would be seen there if both reads were one step.
import async;

const lock = async.RwLock<int>(0);

main(): int {
    var writer = async.Thread.spawn(() => { lock.replace(1); });
    with (var outer = lock.read()) {
        with (var inner = lock.read()) { assert(inner == outer, "one value"); }
    }
    writer.join();
    print("done");
    return 0;
}
