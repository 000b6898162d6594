# expect: deadlock --faults cancel
# A borrower that is cancelled in mid-query returns early, and the pool is a connection short.
import async;

struct Pool {
    const idle: async.Channel<int> = async.Channel<int>();
    const size: int;

    construct(size: int) {
        this.size = size;
        for (var connection in 0..size) { idle.send(connection); }
    }

    query(): Result<int> {
        var connection = idle.receive()?;
        var rows = round_trip(connection)?;
        idle.send(connection);
        return Result<int>.Ok(rows);
    }

    # Waits for every connection to come back.
    close() {
        for (var returned in 0..size) { idle.receive(); }
    }
}

round_trip(connection: int): Result<int> {
    async.sleep(5);
    if (async.is_cancelled()) { return Result<int>.err("cancelled"); }
    return Result<int>.Ok(1);
}

main() {
    async.run(() => {
        var pool = Pool(2);
        var requests = Array<async.Task<void>>();
        for (var i in 0..3) { requests.append(async.Task<void>.spawn_local(() => { pool.query(); })); }
        for (var request in requests) { request.join(); }
        pool.close();
    });
}
