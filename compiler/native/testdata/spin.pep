# A thread that reads 0 loops for ever without another step.
import async;

const ready = async.Atomic<int>(0);

main(): int {
    async.Thread.spawn(() => {
        var seen = ready.load();
        while (seen == 0) {}
        print("started");
    });
    ready.store(1);
    print("one");
    print("two");
    assert(false, "main fails regardless");
    return 0;
}
