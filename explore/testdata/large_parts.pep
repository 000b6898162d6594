# outcomes: 3 3 100, 3 3 101, 3 3 102
# Parts large enough to be recopied, in steps that change only a number, that move
# a reference, and that give away an atomic which was private.
import async;

struct Row {
    var value: int;
    construct(value: int) { this.value = value; }
}

struct Table {
    var rows: Array<Row>;
    const own: async.Atomic<int>;

    construct() {
        rows = Array<Row>();
        own = async.Atomic<int>(100);
        for (var i in 0..80) { rows.append(Row(0)); }
    }
}

const shared_table = async.Mutex<Table>(Table());
const given = async.Channel<async.Atomic<int>>();
const ticks = async.Atomic<int>(0);

work() {
    var table = Table();
    for (var i in 0..3) {
        if (i == 1) { given.send(table.own); }
        if (i > 0) { table.own.fetch_add(1); }
        table.rows[70].value += 1;
        with (var t = shared_table.lock()) { t.rows[40].value += 1; }
        ticks.store(i);
    }
    table.rows[0] = table.rows[70];
    ticks.store(3);
    table.rows[70].value += 1;
    assert(table.rows[0].value == 4, "two rows are one");
}

main() {
    var worker = async.Thread.spawn(work);
    var seen = given.receive().value().load();
    with (var t = shared_table.lock()) { t.rows[0] = t.rows[40]; }
    worker.join();
    with (var t = shared_table.lock()) { print($"{t.rows[0].value} {t.rows[40].value} {seen}"); }
}
