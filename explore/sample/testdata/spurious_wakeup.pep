# expect: assertion
import async;

struct Box { var v: int; }

const box = async.Mutex<Box>(Box());
const filled = box.condition();

main(): int {
    async.Thread.spawn(() => {
        with (var b = box.lock()) {
            b.v = 1;
            filled.notify_one();
        }
    });
    with (var b = box.lock()) {
        if (b.v == 0) { filled.wait(); }
        assert(b.v == 1, "the box is full");
    }
    return 0;
}
