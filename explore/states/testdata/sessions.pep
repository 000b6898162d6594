# Clients keep keys in a server over TCP. Each request has a timeout, and each entry the time of its last use.
import async;
import io;
import os;

struct Entry {
    var value: String;
    var used: os.Instant;
    construct(value: String) {
        this.value = value;
        used = os.Instant.now();
    }
}

struct Store { var entries: Map<String, Entry> = Map<String, Entry>(); }

serve(stream: io.TcpStream, store: Store) {
    for (var line in stream.lines()) {
        if (line.is_err()) { return; }
        var words = line.value().split(" ");
        store.entries[words[0]] = Entry(words[1]);
        if (stream.print_line($"stored {words[0]}").is_err()) { return; }
    }
}

use(server: io.SocketAddress, id: int) {
    var stream = io.TcpStream.connect(server).value();
    for (var round in 0..4) {
        with (async.timeout(50 + 10 * id)) {
            if (stream.print_line($"user{id} token{round}").is_err()) { return; }
            for (var line in stream.lines()) {
                if (line.is_err()) { return; }
                expect_equal(line.value(), $"stored user{id}");
                break;
            }
        }
    }
}

main() {
    async.run(() => {
        var store = Store();
        var listener = io.TcpListener.bind(io.SocketAddress.parse("127.0.0.1:0").value()).value();
        var server = listener.local_address().value();
        async.Task<void>.spawn_local(() => {
            while (listener.accept() is Ok(connection)) {
                var stream = connection.0;
                async.Task<void>.spawn_local(() => { serve(stream, store); });
            }
        });
        var clients = Array<async.Task<void>>();
        for (var id in 0..5) { clients.append(async.Task<void>.spawn_local(() => { use(server, id); })); }
        for (var client in clients) { client.join(); }
    });
}
