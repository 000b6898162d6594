import io;
import process;

main() {
    var at = (name: String) => io.Directory.temp().join($"pepcheck-{process.id()}-{name}.sock");
    var (server, client) = (io.UnixDatagram.bind(at("server")).value(), io.UnixDatagram.bind(at("client")).value());
    print(io.UnixDatagram.bind(at("server")).error().is_address_in_use()); # out: true
    print($"{client.connect(at("absent")).error().is_not_found()} {client.send([1]).is_err()}"); # out: true true
    client.connect(at("server")).value();
    client.send([1, 2, 3]).value();
    io.UnixDatagram.unbound().value().send_to([4], server.path()).value();
    var bytes = Array<u8>();
    var (size, sender) = server.receive_from(bytes, 2).value();
    print($"{size} {sender == client.path()} {server.receive_from(bytes, 9).value().1.is_empty} {bytes[2]}"); # out: 2 true true 4

    server.close().value();
    print(client.send_to([1], at("server")).error().is_connection_refused()); # out: true
    print(client.connect(at("server")).error().is_connection_refused()); # out: true
    io.File.remove(at("server")).value();
    io.File.remove(at("client")).value();

    var (one, other) = io.UnixDatagram.pair().value();
    one.send([7, 8]).value();
    print(other.receive(bytes, 9).value()); # out: 2
    other.close().value();
    var later = io.UnixDatagram.unbound().value();
    print(one.send([9]).is_err()); # out: true
}
