# A program that polls has histories of any length, and two objects have one each.
# explore: verified --linearizable Box
# explore: verified --linearizable Box=register
# explore: not-linearizable --linearizable Box -D TORN
# explore: rejected --linearizable Box=stack
# explore: rejected --linearizable Absent
# explore: inconclusive --linearizable Box -D MAKERS
import async;

[Shared]
struct Box {
    const value = async.Atomic<int>(0);

    load(): int { return value.load(); }

    store(v: int) {
        [BuildOption("TORN")] { value.store(-1); }
        value.store(v);
    }
}

const shared_box = Box();

main(): int {
    var own = Box();
    var writer = async.Thread.spawn(() => {
        [BuildOption("MAKERS")] { Box().store(1); }
        shared_box.store(7);
    });
    own.store(3);
    while (shared_box.load() != 7) {}
    writer.join();
    return own.load();
}
