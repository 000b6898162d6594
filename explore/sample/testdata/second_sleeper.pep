# expect: deadlock
# Main is stuck only if both threads sleep and the notification goes to the second.
import async;

struct Room { var sleepers: int; var open: bool; }

const room = async.Mutex<Room>(Room());
const opened = room.condition();

sleep() {
    with (var r = room.lock()) {
        r.sleepers += 1;
        while (!r.open) { opened.wait(); }
    }
}

main(): int {
    var one = async.Thread.spawn(sleep);
    async.Thread.spawn(sleep);
    var open = false;
    while (!open) {
        with (var r = room.lock()) {
            open = r.sleepers == 2;
            r.open = open;
        }
    }
    opened.notify_one();
    one.join();
    return 0;
}
