# What a thread does before it waits does not rest on a spurious wakeup.
# outcomes: seen
import async;

const x = async.Atomic<int>(0);

struct Box { var n: int; }

main() {
    async.Thread.spawn(() => {
        var own = async.Mutex<Box>(Box());
        var never = own.condition();
        x.store(1);
        with (var box = own.lock()) { never.wait(); }
    });
    while (x.load() == 0) {}
    print("seen");
}
