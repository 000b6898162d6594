# Two threads each own a table of N rows, and count their progress under a lock.
import async;

const N = 1;

struct Row {
    var value: int;
    construct(value: int) { this.value = value; }
}

const done = async.Mutex<Row>(Row(0));

work(by: int) {
    var rows = Array<Row>();
    for (var i in 0..N) {
        rows.append(Row(i));
    }
    for (var round in 0..40) {
        rows[round % N].value += by;
        with (var d = done.lock()) { d.value += 1; }
    }
    assert(rows[0].value > 0, "the first row was updated");
}

main() {
    var a = async.Thread.spawn(() => { work(1); });
    var b = async.Thread.spawn(() => { work(2); });
    a.join();
    b.join();
}
