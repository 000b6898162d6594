import async;
struct Box { var n: int; }
const m = async.Mutex<Box>(Box());
const cv = m.condition();
main(): int {
    var t = async.Thread.spawn(() => {
        with (var b = m.lock()) {
            cv.wait_for(3);
            assert(b.n != 1, "saw a value that only main should have");
        }
    });
    async.Thread.sleep(1);
    var old = m.replace(Box());
    old.n = 1;
    var s = 0;
    for (var i in 0..3) { s = (s + i + old.n) % 7; }
    old.n = 2 + s;
    t.join();
    return 0;
}
