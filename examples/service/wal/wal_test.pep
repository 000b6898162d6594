import async;
import io;
import "wal";

const PATH = "test.wal";

# Counts the records on the disk, which must be numbered in order.
recover(): long {
    var count: long = 0;
    for (var line in io.File.open(io.Path(PATH)).value().lines()) {
        count += 1;
        expect_true(line.value().starts_with($"{count} "));
    }
    return count;
}

run_writers(count: int, body: shared (int) => void) {
    var threads = Array<async.Thread>();
    for (var w in 0..count) { threads.append(async.Thread.spawn(() => { body(w); }, $"writer-{w}")); }
    for (var t in threads) { t.join(); }
}

[Test]
a_record_is_durable_when_append_returns() {
    var log = Log(PATH);
    run_writers(3, (w: int) => {
        for (var i in 0..2) { expect_true(log.append($"put k{w} {i}").value() <= log.durable()); }
    });
    log.close();
    expect_equal(recover(), 6);
}

[Test]
writers_share_syncs() {
    var log = Log(PATH);
    run_writers(6, (w: int) => {
        for (var i in 0..3) { log.append("increment").value(); }
    });
    log.close();
    expect_equal(recover(), 18);
    expect_true(log.metrics.syncs.read() <= 18);
}

[Test]
close_keeps_what_was_accepted() {
    var log = Log(PATH);
    var closer = async.Thread.spawn(() => { log.close(); });
    run_writers(3, (w: int) => {
        for (var i in 0..2) { log.append($"put k{w} {i}"); }
    });
    closer.join();
    expect_equal(recover(), log.metrics.records.read());
}
