# In a task, a socket's wait parks only that task, and a file's goes to the pool.
import async;
import io;
import text;

const ANY_PORT = io.SocketAddress(io.IpAddress.loopback_v4(), 0);

echo(stream: io.TcpStream) {
    var bytes = Array<u8>();
    while (stream.read(bytes, 64).ok_or(0) > 0) {
        stream.write_all(bytes).value();
        bytes.clear();
    }
}

ask(address: io.SocketAddress, question: String): String {
    var stream = io.TcpStream.connect(address).value();
    stream.write_all(question).value();
    var answer = Array<u8>();
    stream.read_exact(answer, question.size).value();
    return text.Utf8.decode(answer).value();
}

main() {
    async.run(() => {
        var listener = io.TcpListener.bind(ANY_PORT).value();
        var address = listener.local_address().value();
        var server = async.Task<bool>.spawn_local(() => {
            while (listener.accept() is Ok(pair)) { async.Task<void>.spawn_local(() => { echo(pair.0); }); }
            return listener.is_open();
        });
        var other = async.Task<String>.spawn_local(() => ask(address, "two"));
        print(ask(address, "one"));                 # out: one
        print(other.join().value());                # out: two
        listener.close().value();
        print(server.join().value());               # out: false
    });
}
---
# What ends a wait, and what does not.
import async;
import io;

main() {
    async.run(() => {
        var listener = io.TcpListener.bind(io.SocketAddress(io.IpAddress.loopback_v4(), 0)).value();
        with (async.timeout(5)) { print(listener.accept().error().is_timed_out()); }           # out: true
        var quiet = io.TcpStream.connect(listener.local_address().value()).value();
        var talker = listener.accept().value().0;
        quiet.set_read_timeout(5).value();
        print(quiet.read(Array<u8>(), 1).error().is_timed_out());                              # out: true
        quiet.set_read_timeout(0).value();

        var cancelled = async.Task<void>.spawn_local(() => { print(quiet.read(Array<u8>(), 1).error().is_cancelled()); }); # out: true
        async.yield_now();
        cancelled.cancel();
        cancelled.join();

        # More than the connection holds.
        var size: ulong = 6 << 20;
        var flood = async.Task<bool>.spawn_local(() => talker.write_all("x".repeat(1024).repeat(size / 1024)).is_ok());
        var bytes = Array<u8>();
        for (var block in 0..size / 524288) {
            quiet.read_exact(bytes, 524288).value();
            bytes.clear();
        }
        print(flood.join().value());                                                           # out: true

        var moved = async.Task<bool>.spawn_local(() => quiet.read(Array<u8>(), 1).is_err());
        async.yield_now();
        var adopted = io.TcpStream.adopt(quiet.into_transfer()).value();
        print(moved.join().value());                                                           # out: true
        var closed = async.Task<bool>.spawn_local(() => adopted.read(Array<u8>(), 1).is_err());
        async.yield_now();
        adopted.close().value();
        print(closed.join().value());                                                          # out: true
    });
}
---
# Every worker accepts, and a stream moves between workers.
import async;
import io;

main() {
    async.run_with(async.RuntimeOptions().workers(2), () => {
        var listener = io.SharedTcpListener.bind(io.SocketAddress(io.IpAddress.loopback_v4(), 0)).value();
        async.spawn_on_each_worker(() => {
            while (listener.accept() is Ok(pair)) { pair.0.print_line("welcome").value(); }
        });
        var transfer = io.TcpStream.connect(listener.local_address().value()).value().into_transfer();
        async.spawn<void>(() => {
            for (var line in io.TcpStream.adopt(transfer).value().lines()) { print(line.value()); } # out: welcome
        }).join();
    });
}
---
# Another task runs while a file is written.
import async;
import io;
import process;

main() {
    var path = io.Directory.temp().join($"pepcheck-io-{process.id()}-task");
    async.run(() => {
        var file = io.File.create(path).value();
        async.Task<void>.spawn_local(() => { print("meanwhile"); }); # out: meanwhile
        file.write_all("written").value();
        print(io.File.read_to_string(path).value());                 # out: written
    });
    io.File.remove(path).value();
}
---
import async;
import io;

main() {
    async.run(() => {
        var bytes = Array<u8>();
        async.Task<void>.spawn_local(() => { bytes.append(1); });
        io.File.stdin().read(bytes, 8); # panic: Array: the buffer is in use by an I/O operation
    });
}
