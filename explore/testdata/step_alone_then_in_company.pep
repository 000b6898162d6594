# A step that main first takes alone is checked again once another thread is about.
# memory: sc
# bugs: assertion
# outcomes: done
import async;

const x = async.Atomic<int>(0);
const turn = async.Atomic<int>(0);
struct Box { var n: int; }
const m = async.Mutex<Box>(Box());

const never = async.Latch(1);

main() {
    async.Thread.spawn(() => {}).join();
    while (true) {
        assert(x.load() == 0, "saw the middle of the section");
        if (turn.exchange(1) == 1) { break; }
        async.Thread.spawn(() => {
            with (var box = m.lock()) {
                x.store(1);
                x.store(0);
            }
            never.wait();
        });
    }
    print("done");
}
