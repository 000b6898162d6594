import async;
import io;
import process;

main() {
    var server = io.UnixDatagram.bind(io.Directory.temp().join($"pepcheck-{process.id()}-queue.sock")).value();
    var bytes = Array<u8>();
    # More than the system queues.
    async.run(() => {
        var writer = async.Task<void>.spawn_local(() => {
            var anonymous = io.UnixDatagram.unbound().value();
            for (var i in 0..600) { anonymous.send_to([0], server.path()).value(); }
        });
        for (var i in 0..600) { server.receive(bytes, 1).value(); }
        writer.join();
    });
    print(bytes.count); # out: 600
    io.File.remove(server.path()).value();
}
