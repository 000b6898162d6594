# expect: deadlock
# Six detached threads each take two neighbouring locks, after main could have returned.
import async;

struct Box { var v: int; }

main(): int {
    var locks = Array<async.Mutex<Box>>();
    for (var i in 0..6) { locks.append(async.Mutex<Box>(Box())); }
    for (var i in 0..6) {
        var first = locks[i];
        var second = locks[(i + 1) % 6];
        async.Thread.spawn(() => {
            with (var a = first.lock()) {
                with (var b = second.lock()) { b.v = a.v; }
            }
        });
    }
    return 0;
}
