# A write-ahead log with group commit: the first writer to find no flush under way flushes for all.
import async;
import io;
import os;
import obs;

struct Tail {
    var pending: Array<String> = Array<String>();
    var next: long = 1;
    var durable: long = 0;
    var flushing: bool = false;
    var closed: bool = false;
}

struct Disk {
    var file: io.File;
    construct(file: io.File) { this.file = file; }
}

[Shared]
export struct Metrics {
    const records: obs.Counter = obs.Counter();
    const syncs: obs.Counter = obs.Counter();
    const sync_us: obs.Counter = obs.Counter();
}

[Shared]
export struct Log {
    const metrics: Metrics;
    const log: obs.Logger;
    const _tail: async.Mutex<Tail>;
    const _flushed: async.Condition<Tail>;
    const _disk: async.Mutex<Disk>;

    construct(path: String) {
        metrics = Metrics();
        log = obs.Logger("wal", obs.Level.Info);
        _tail = async.Mutex<Tail>(Tail());
        _flushed = _tail.condition();
        _disk = async.Mutex<Disk>(Disk(io.File.create(io.Path(path)).value()));
    }

    # Gives the record's number once it is on the disk.
    append(record: String): Result<long> {
        var number: long = 0;
        with (var t = _tail.lock()) {
            if (t.closed) { return Result<long>.err("the log is closed"); }
            number = t.next;
            t.next += 1;
            t.pending.append($"{number} {record}\n");
        }
        metrics.records.inc();
        _await(number);
        return Result<long>.Ok(number);
    }

    durable(): long {
        with (var t = _tail.lock()) { return t.durable; }
    }

    close() {
        var last: long = 0;
        with (var t = _tail.lock()) {
            t.closed = true;
            last = t.next - 1;
        }
        _await(last);
        log.info($"closed: {metrics.records.read()} records in {metrics.syncs.read()} syncs");
    }

    _await(number: long) {
        var batch = "";
        var last: long = 0;
        with (var t = _tail.lock()) {
            while (t.flushing && t.durable < number) { _flushed.wait(); }
            if (t.durable >= number) { return; }
            t.flushing = true;
            batch = copy("".join(t.pending));
            last = t.next - 1;
            t.pending.clear();
        }
        _flush(batch);
        with (var t = _tail.lock()) {
            assert(last > t.durable, "batches are flushed in order");
            t.durable = last;
            t.flushing = false;
            _flushed.notify_all();
        }
    }

    _flush(batch: String) {
        var started = os.Instant.now();
        with (var d = _disk.lock()) {
            d.file.write_all(batch).value();
            d.file.sync().value();
        }
        metrics.syncs.inc();
        metrics.sync_us.add(started.elapsed().microseconds());
    }
}
