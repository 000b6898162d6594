# clock: idle
# outcomes: 1, 2
# Only an old write still refers to the first box, and it must not become the second's.
import async;

[Shared]
struct Box {
    const value: async.Atomic<int>;

    construct(start: int) { value = async.Atomic<int>(start); }
}

const current = async.Atomic<Box>(Box(0));

main() {
    var reader = async.Thread.spawn(() => {
        async.Thread.sleep(10);
        var value = current.load().value.load();
        print(value < 2 ? 1 : 2);
    });
    for (var i in 1..4) {
        const box = Box(i);
        current.store(box);
        box.value.load();
    }
    reader.join();
}
