# A driver pipelines a batch, and stops to read only when it guesses that the answers
# would fill a socket buffer. One table has a trigger that sends long notices, so the
# guess is low: the server blocks writing answers while the driver blocks writing rows.
# The fix reads the answers on a task of its own while the batch is written.

import async;
import io;

const CLIENTS = 2;
const ROWS = 40;
const ROW_BYTES = 65536;
const NOTICE_BYTES = 131072;

struct Tables {
    var rows: Map<String, int> = Map<String, int>();
}

const tables = async.Mutex<Tables>(Tables());

backend(stream: io.TcpStream) {
    for (var line in stream.lines()) {
        if (line.is_err()) { return; }
        var words = line.value().split(" ");
        with (var t = tables.lock()) { t.rows[copy(words[0])] = t.rows[words[0]] + 1; }
        if (words[0] == "audited") {
            if (stream.print_line("notice " + "n".repeat(NOTICE_BYTES)).is_err()) { return; }
        }
        if (stream.print_line($"inserted {words[1]}").is_err()) { return; }
    }
}

serve(listener: io.TcpListener) {
    while (listener.accept() is Ok(connection)) {
        var transfer = connection.0.into_transfer();
        async.spawn<void>(() => { backend(io.TcpStream.adopt(transfer).value()); });
    }
}

read_answers(stream: io.TcpStream, first: int, end: int) {
    var next = first;
    if (next == end) { return; }
    for (var line in stream.lines()) {
        if (line.value().starts_with("notice")) { continue; }
        expect_equal(line.value(), $"inserted {next}");
        next += 1;
        if (next == end) { return; }
    }
    panic("the server hung up");
}

execute_batch(server: io.SocketAddress, table: String) {
    var stream = io.TcpStream.connect(server).value();
    var reader = async.Task<void>.spawn_local(() => { read_answers(stream, 0, ROWS); });
    for (var row in 0..ROWS) {
        stream.print_line($"{table} {row} " + "x".repeat(ROW_BYTES)).value();
    }
    reader.join();
}

main(): int {
    async.run(() => {
        var listener = io.TcpListener.bind(io.SocketAddress.parse("127.0.0.1:0").value()).value();
        var server = listener.local_address().value();
        async.Task<void>.spawn_local(() => { serve(listener); });
        var clients = Array<async.Task<void>>();
        for (var id in 0..CLIENTS) {
            clients.append(async.Task<void>.spawn_local(() => {
                execute_batch(server, id == 0 ? "audited" : "plain");
            }));
        }
        for (var client in clients) { client.join(); }
        with (var t = tables.lock()) { expect_equal(t.rows["audited"], ROWS); }
    });
    return 0;
}
