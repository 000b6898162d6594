# outcomes: 686748
# Long buffers of numbers, records, objects and bytes grow, shrink, move and are aliased
# across steps, both in one thread and under a lock.
import async;

const ticks = async.Atomic<int>(0);
const table = async.Mutex<HashMap<int, String>>(HashMap<int, String>());

tick() { ticks.exchange(ticks.load() ^ 1); }

[Value]
struct Point {
    var x: long;
    var y: long;
    var z: long;

    shift() {
        x += 1;
        tick();
        y += x;
    }
}

struct Row {
    var cells: Array<int>;
    var name: String;
    var corner: Point;

    construct(size: int) {
        cells = Array<int>();
        name = $"row {size}";
        for (var i in 0..size) { cells.append(i); }
    }
}

churn(): long {
    var numbers = Array<long>();
    var points = Array<Point>();
    var rows = Array<Row>();
    var bytes = Array<u8>();
    var kept = Row(0);
    var seed: ulong = 7;
    long sum = 0;
    for (var round in 0..16) {
        seed = (seed * 1103515245 + 12345) % 2147483648;
        var pick = seed / 16;
        for (var i in 0..(30 + pick % 60) as int) {
            numbers.append(round * i);
            points.append(Point());
            rows.append(Row(i == 70 ? 300 : i % 3));
            bytes.append((97 + i % 26) as u8);
        }
        tick();
        numbers.insert(pick % numbers.count, -1);
        numbers.remove_at(pick % 31);
        rows[pick % 29].corner.shift();
        points[pick % points.count] = rows[pick % 29].corner;
        kept.name.append("!");
        kept = rows[pick % rows.count];
        kept.cells.append(round);
        if (round % 7 == 3) { rows[pick % 11] = rows[rows.count - 1]; }
        if (round % 7 == 6) { numbers.resize(pick % 2 * 600, 5); }
        if (round == 10) { while (rows.count > 256) { rows.pop(); } }
        if (round == 12) { rows = copy(rows); }
        with (var t = table.lock()) {
            for (var i in 0..12) { t[round * 12 + i] = $"{round}"; }
            t.remove(round * 2);
            sum += t.count as long;
        }
    }
    tick();
    for (var n in numbers) { sum = (sum * 31 + n) % 1000003; }
    for (var p in points) { sum = (sum * 31 + p.x + p.y) % 1000003; }
    for (var row in rows) { sum = (sum * 31 + (row.cells.count + row.name.length) as long) % 1000003; }
    for (var b in copy(bytes)) { sum = (sum * 31 + b) % 1000003; }
    with (var t = table.lock()) {
        for (var i in 0..300) { sum += t.contains(i) ? t[i].length as long : 0; }
    }
    return sum;
}

main() {
    async.Thread.spawn(() => { print(churn()); }).join();
}
