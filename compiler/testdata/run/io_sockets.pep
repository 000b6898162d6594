# Loopback TCP on threads. The same results must come from the system and from memory.
import async;
import io;
import text;

const ANY_PORT = io.SocketAddress(io.IpAddress.loopback_v4(), 0);

pair(): (io.TcpStream, io.TcpStream) {
    var listener = io.TcpListener.bind(ANY_PORT).value();
    var client = io.TcpStream.connect(listener.local_address().value()).value();
    return (client, listener.accept().value().0);
}

take(stream: io.TcpStream, count: ulong): String {
    var bytes = Array<u8>();
    var read = stream.read_exact(bytes, count);
    return read.is_ok() ? text.Utf8.decode(bytes).value() : read.error().message;
}

# The system may take a moment to bring the peer's answer back.
write_until_refused(stream: io.TcpStream): bool {
    while (true) {
        if (stream.write_all("x") is Err(error)) { return error.is_connection_reset(); }
    }
}

listeners() {
    var listener = io.TcpListener.bind(ANY_PORT).value();
    var address = listener.local_address().value();
    print(address.port() != 0);                                        # out: true
    print(io.TcpListener.bind(address).error().is_address_in_use());   # out: true
    print(io.TcpListener.bind(ANY_PORT).value().local_address().value() != address); # out: true

    var first = io.TcpStream.connect_timeout(address, 60000).value();
    var (accepted, peer) = listener.accept().value();
    print(peer == first.local_address().value() && peer == accepted.peer_address().value());       # out: true
    print(address == first.peer_address().value() && address == accepted.local_address().value()); # out: true
    var second = io.TcpStream.connect_host("127.0.0.1", address.port()).value();
    print(second.local_address().value() != peer);                     # out: true
    for (var stream in listener.incoming()) {
        stream.value().write_all("hi").value();
        listener.close().value();
    }
    print(take(second, 2));                                            # out: hi
    print((listener.is_open(), listener.accept().is_err(), listener.local_address().is_err())); # out: (false, true, true)
    print(io.TcpStream.connect(address).error().is_connection_refused()); # out: true
}

endings() {
    var (client, server) = pair();
    client.set_no_delay(true).value();
    print(client.write("abc".bytes()).value());                        # out: 3
    client.print_line(45).value();
    client.shutdown_write().value();
    print(client.write_all("more").error().is_connection_reset());     # out: true
    print(take(server, 2));                                            # out: ab
    for (var line in server.lines()) { print(line.value()); }          # out: c45
    print(server.read(Array<u8>(), 8).value());                        # out: 0
    server.write_all("bye").value();
    server.close().value();
    print(take(client, 5));                                            # out: connection closed after 3 of 5 bytes
    print((server.is_open(), server.read(Array<u8>(), 1).is_err(), server.write_all("x").is_err(), server.close().is_ok())); # out: (false, true, true, true)
}

resets() {
    var (client, server) = pair();
    client.write_all("ab").value();
    take(server, 1);
    server.close().value();
    print(client.read(Array<u8>(), 8).error().is_connection_reset());  # out: true
    print(client.write_all("x").error().is_connection_reset());        # out: true

    # The last reference closes a stream.
    var lonely = pair().0;
    print(lonely.read(Array<u8>(), 8).value());                        # out: 0
    print(write_until_refused(lonely));                                # out: true

    var listener = io.TcpListener.bind(ANY_PORT).value();
    var unwanted = io.TcpStream.connect(listener.local_address().value()).value();
    listener.close().value();
    print(unwanted.read(Array<u8>(), 8).error().is_connection_reset()); # out: true
}

timeouts() {
    var (client, server) = pair();
    print(client.set_read_timeout(1 as ulong << 32).error().is_invalid_input()); # out: true
    client.set_read_timeout(5).value();
    print(client.read(Array<u8>(), 8).error().is_timed_out());         # out: true
    client.set_read_timeout(0).value();
    server.write_all("late").value();
    print(take(client, 4));                                            # out: late

    client.set_write_timeout(5).value();
    var block = "x".repeat(1024).repeat(512);
    var sent = client.write_all(block);
    while (sent.is_ok()) { sent = client.write_all(block); }
    print(sent.error().is_timed_out());                                # out: true
}

across_threads() {
    var listener = io.SharedTcpListener.bind(ANY_PORT).value();
    var greeter = async.Thread.spawn(() => { listener.accept().value().0.write_all("hello").value(); });
    var client = io.TcpStream.connect(listener.local_address().value()).value();
    var transfer = client.into_transfer();
    print(client.is_open());                                           # out: false
    async.Thread.spawn(() => {
        var bytes = Array<u8>();
        for (var chunk in io.TcpStream.adopt(transfer).value().chunks(4)) { bytes += chunk.value(); }
        print(text.Utf8.decode(bytes).value());                        # out: hello
    }).join();
    greeter.join();
    print(io.TcpStream.adopt(transfer).is_err());                      # out: true

    # A transfer that nobody adopts closes its stream.
    var (kept, dropped) = pair();
    dropped.into_transfer();
    print(kept.read(Array<u8>(), 8).value());                          # out: 0
}

main() {
    listeners();
    endings();
    resets();
    timeouts();
    across_threads();
}
