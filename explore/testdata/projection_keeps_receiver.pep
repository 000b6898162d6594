# A method changes its [Value] receiver in the frame of its caller, which a head must then have.
# outcomes: 3, 4, 5
import async;

struct Box { var n: int; }
const m = async.Mutex<Box>(Box());

[Value]
struct Meter {
    var sum: int;

    take(pass: int): int {
        with (var box = m.lock()) { sum += ++box.n; }
        return pass + 1;
    }
}

main() {
    var other = async.Thread.spawn(() => { with (var box = m.lock()) { box.n++; } });
    var meter = Meter();
    var pass = 0;
    while (pass < 2) { pass = meter.take(pass); }
    other.join();
    print(meter.sum);
}
