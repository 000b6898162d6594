# expect: not-linearizable --faults net --linearizable Register=register
# The primary takes a write that it has sent to be one that the backup has. After a
# reset, a read from the backup misses a write that was acknowledged.
import async;
import io;

ask(server: io.SocketAddress, request: String): io.IoResult<String> {
    var stream = io.TcpStream.connect(server)?;
    stream.print_line(request)?;
    for (var reply in stream.lines()) { return reply; }
    return io.IoResult<String>.Err(io.IoError(0, "no reply"));
}

# A request is a new value, or "?" for the present one.
serve_backup(listener: io.SharedTcpListener) {
    var value = "0";
    while (true) {
        if (listener.accept() is Ok(accepted)) { # pepcheck: ignore left-waiting
            for (var line in accepted.0.lines()) {
                if (line is Ok(request)) {
                    if (request != "?") { value = request; }
                    accepted.0.print_line(value);
                }
                break;
            }
        }
    }
}

struct Copy {
    var value: long;
}

# The primary. It leaves reads to the backup while that answers.
[Shared]
struct Register {
    const _backup: io.SharedTcpListener;
    const _own: async.Mutex<Copy> = async.Mutex<Copy>(Copy());

    construct() {
        var listener = io.SharedTcpListener.bind(io.SocketAddress.parse("127.0.0.1:0").value()).value();
        _backup = listener;
        async.Thread.spawn(() => { serve_backup(listener); }, "backup");
    }

    write(value: long) {
        with (var own = _own.lock()) {
            own.value = value;
            while (!_replicate(value)) {}
        }
    }

    read(): long {
        if (ask(_backup.local_address().value(), "?") is Ok(reply)) { return long.parse(reply).value(); }
        with (var own = _own.lock()) { return own.value; }
    }

    _replicate(value: long): bool {
        if (io.TcpStream.connect(_backup.local_address().value()) is Ok(stream)) { return stream.print_line(value).is_ok(); }
        return false;
    }
}

main() {
    var register = Register();
    var reader = async.Thread.spawn(() => { register.read(); });
    register.write(1);
    register.read();
    reader.join();
}
