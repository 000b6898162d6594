# Prints what calls give while something fails. With ADDRESS or CROWD set, the test makes
# it fail for real; without, only an injected fault can.
import async;
import io;
import os;

folder(): io.Path { return io.Path(os.environment("FOLDER").value()); }

code<T>(result: io.IoResult<T>): String { return result.is_ok() ? "ok" : $"{result.error().code}"; }

read(stream: io.TcpStream): String {
    return match (stream.read(Array<u8>(), 1)) { Ok(count) => $"read {count}", Err(error) => $"{error.code}" };
}

write(stream: io.TcpStream): String { return code(stream.write_all("x")); }

listen(): io.TcpListener { return io.TcpListener.bind(io.SocketAddress.parse("127.0.0.1:0").value()).value(); }

# The peer sends one byte. The calls come once the test has closed standard input.
with_peer(calls: (io.TcpStream) => String): String {
    var listener = listen();
    var real = os.environment("ADDRESS");
    var connected = io.TcpStream.connect(real ? io.SocketAddress.parse(real.value()).value() : listener.local_address().value());
    if (connected.is_err()) { return $"connect {code(connected)}"; }
    var peers = Array<io.TcpStream>();
    if (!real) {
        var accepted = listener.accept();
        if (accepted.is_err() || accepted.value().0.write_all("a").is_err()) { return "no peer"; }
        peers.append(accepted.value().0);
    }
    connected.value().set_read_timeout(60000);
    print("connected");
    io.File.stdin().read_all();
    return calls(connected.value());
}

# Takes every descriptor that is left.
crowd(): io.File[] {
    var files = Array<io.File>();
    while (os.environment("CROWD")) {
        var opened = io.File.open(folder());
        if (opened.is_err()) { break; }
        files.append(opened.value());
    }
    return files;
}

accept_twice(): String {
    var listener = listen();
    var client = io.TcpStream.connect(listener.local_address().value());
    if (client.is_err()) { return "no client"; }
    var files = crowd();
    var first = listener.accept();
    files.clear();
    return first.is_ok() ? "ok" : $"{code(first)} {code(listener.accept())}";
}

create(): String {
    var files = crowd();
    return $"{code(io.File.create(folder().join("new")))} {folder().join("new").exists()}";
}

# A real limit on a file's size has another code than a full disk, but the same effect.
overfill(): String {
    var (path, text) = (folder().join("large"), "");
    for (var i in 0..1024) { text += "x"; }
    var written = io.File.write_text(path, text);
    return $"{written.is_ok()} {io.File.read_to_string(path).ok_or("").size}";
}

main(args: String[]) {
    if (args[1] == "reads") { print(with_peer((s: io.TcpStream) => $"{read(s)}, {read(s)}, {read(s)}, {write(s)}")); }
    if (args[1] == "writes") { print(with_peer((s: io.TcpStream) => $"{write(s)}, {write(s)}, {read(s)}, {read(s)}")); }
    if (args[1] == "accept") { print(accept_twice()); }
    if (args[1] == "create") { print(create()); }
    if (args[1] == "overfill") { print(overfill()); }
}
