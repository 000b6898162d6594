# An echo server with a task for each connection. It prints its address.
import async;
import io;

echo(stream: io.TcpStream) {
    stream.set_no_delay(true);
    var bytes = Array<u8>();
    while (stream.read(bytes, 4096).ok_or(0) > 0 && stream.write_all(bytes).is_ok()) { bytes.clear(); }
}

main() {
    async.run(() => {
        var listener = io.SharedTcpListener.bind(io.SocketAddress(io.IpAddress.loopback_v4(), 0)).value();
        print(listener.local_address().value());
        var acceptors = async.spawn_on_each_worker(() => {
            while (true) {
                var stream = listener.accept().value().0;
                async.Task<void>.spawn_local(() => { echo(stream); });
            }
        });
        acceptors[0].join();
    });
}
