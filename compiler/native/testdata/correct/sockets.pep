# A server's tasks and a client's thread, with a log that the tasks share.
import async;
import io;
import process;

serve(stream: io.TcpStream, log: io.File) {
    var bytes = Array<u8>();
    while (stream.read(bytes, 4).value() > 0) {}
    log.write_all(bytes).value();
    stream.write_all(bytes).value();
}

ask(address: io.SocketAddress, question: String) {
    var stream = io.TcpStream.connect(address).value();
    stream.print_line(question).value();
    stream.shutdown_write().value();
    expect_equal(stream.lines().to_array()[0].value(), question);
}

main() {
    var path = io.Directory.temp().join($"pepcheck-io-{process.id()}-log");
    async.run(() => {
        var log = io.File.create(path).value();
        var listener = io.TcpListener.bind(io.SocketAddress(io.IpAddress.loopback_v4(), 0)).value();
        var address = listener.local_address().value();
        var server = async.Task<void>.spawn_local(() => {
            for (var client in 0..3) {
                var stream = listener.accept().value().0;
                async.Task<void>.spawn_local(() => { serve(stream, log); });
            }
        });
        var remote = async.spawn<void>(() => { ask(address, "from a worker"); });
        async.run_blocking<void>(() => { ask(address, "from a thread"); });
        ask(address, "from a task");
        remote.join();
    });
    expect_equal(io.File.read_to_string(path).value().lines().count, 3);
    io.File.remove(path).value();
}
