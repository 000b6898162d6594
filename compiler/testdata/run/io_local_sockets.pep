import async;
import io;
import process;

main() {
    var path = io.Directory.temp().join($"pepcheck-{process.id()}.sock");
    print(io.UnixStream.connect(path).error().is_not_found()); # out: true
    var listener = io.UnixListener.bind(path).value();
    print(io.SharedUnixListener.bind(path).error().is_address_in_use()); # out: true
    async.run(() => {
        var client = io.UnixStream.connect(path).value();
        var echo = async.Task<void>.spawn_local(() => {
            var stream = listener.accept().value();
            for (var line in stream.lines()) {
                stream.print_line(line.value().upper());
                break;
            }
        });
        client.write_all("ping\n");
        for (var line in client.lines()) { print(line.value()); } # out: PING
        echo.join();
        print(client.write_all("more").error().is_connection_reset()); # out: true
    });
    listener.close();
    print(io.UnixStream.connect(path).error().is_connection_refused()); # out: true
    io.File.remove(path).value();
}
---
import async;
import io;

bound(): io.UdpSocket { return io.UdpSocket.bind(io.SocketAddress(io.IpAddress.loopback_v4(), 0)).value(); }

main() {
    var (server, client) = (bound(), bound());
    var address = server.local_address().value();
    print($"{io.UdpSocket.bind(address).error().is_address_in_use()} {client.send([1]).error().message}"); # out: true Destination address required
    async.run(() => {
        var reply = async.Task<void>.spawn_local(() => {
            var bytes = Array<u8>();
            var (size, sender) = server.receive_from(bytes, 2).value();
            print($"{size} {sender == client.local_address().value()}"); # out: 2 true
            server.send_to(bytes, sender);
        });
        client.connect(address).value();
        bound().send_to([9], client.local_address().value());
        client.send([1, 2, 3]).value();
        var bytes = Array<u8>();
        print($"{client.receive(bytes, 10).value()} {bytes[1]}"); # out: 2 2
    });
    server.set_read_timeout(1);
    print(server.receive(Array<u8>(), 1).error().is_timed_out()); # out: true
}
