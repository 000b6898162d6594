# expect: deadlock --faults partition
# A request with no timeout waits for ever once its connection has gone silent.
import async;
import io;

serve(listener: io.TcpListener) {
    while (listener.accept() is Ok(accepted)) {
        for (var line in accepted.0.lines()) {
            if (line.is_ok()) { accepted.0.print_line("pong"); }
        }
    }
}

ping(server: io.SocketAddress): io.IoResult<String> {
    var stream = io.TcpStream.connect(server)?;
    stream.print_line("ping")?;
    for (var reply in stream.lines()) { return reply; }
    return io.IoResult<String>.Ok("closed");
}

main() {
    async.run(() => {
        var listener = io.TcpListener.bind(io.SocketAddress.parse("127.0.0.1:0").value()).value();
        async.Task<void>.spawn_local(() => { serve(listener); });
        print(ping(listener.local_address().value()).ok_or("no answer"));
    });
}
