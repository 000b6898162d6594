# expect: verified
# SWAP always locks the low shard first.
#
# Given an address, this serves for real:
#
#     pepcheck run examples/kv_server_fixed.pep -- 127.0.0.1:7000
import async;
import io;

struct Shard {
    var values: Map<String, String> = Map<String, String>();

    get(key: String): String { return values.try_get(key).value_or("none"); }
}

const low = async.Mutex<Shard>(Shard());
const high = async.Mutex<Shard>(Shard());

shard_of(key: String): async.Mutex<Shard> { return key < "n" ? low : high; }

swap(one: String, other: String) {
    var (first, second) = one < other ? (one, other) : (other, one);
    with (var a = shard_of(first).lock()) {
        if (shard_of(first) === shard_of(second)) {
            exchange(a, first, a, second);
            return;
        }
        with (var b = shard_of(second).lock()) { # pepcheck: ignore lock-same-type
            exchange(a, first, b, second);
        }
    }
}

exchange(a: Shard, first: String, b: Shard, second: String) {
    var kept = copy(a.get(first));
    a.values[copy(first)] = copy(b.get(second));
    b.values[copy(second)] = copy(kept);
}

# The requests are GET KEY, SET KEY VALUE and SWAP KEY KEY.
answer(request: String): String {
    var words = request.split(" ");
    if (words[0] == "GET" && words.count == 2) {
        with (var shard = shard_of(words[1]).lock()) { return copy(shard.get(words[1])); }
    } else if (words[0] == "SET" && words.count == 3) {
        with (var shard = shard_of(words[1]).lock()) { shard.values[copy(words[1])] = copy(words[2]); }
    } else if (words[0] == "SWAP" && words.count == 3) {
        swap(words[1], words[2]);
    } else {
        return "bad request";
    }
    return "ok";
}

converse(stream: io.TcpStream) {
    for (var line in stream.lines()) {
        if (line.is_err() || stream.print_line(answer(line.value())).is_err()) { return; }
    }
}

# Returns why it could not accept a connection.
serve(listener: io.TcpListener): io.IoResult<void> {
    while (true) {
        var connection = listener.accept()?;
        var transfer = connection.0.into_transfer();
        async.spawn<void>(() => { converse(io.TcpStream.adopt(transfer).value()); });
    }
}

ask(server: io.SocketAddress, request: String): String {
    var stream = io.TcpStream.connect(server).value();
    stream.print_line(request).value();
    for (var line in stream.lines()) { return line.value(); }
    return "no answer";
}

swap_both_ways() {
    async.run_with(async.RuntimeOptions().workers(2), () => {
        var listener = io.TcpListener.bind(io.SocketAddress.parse("127.0.0.1:0").value()).value();
        var server = listener.local_address().value();
        async.Task<void>.spawn_local(() => { serve(listener); });

        answer("SET apple red");
        var other = async.Task<String>.spawn_local(() => ask(server, "SWAP plum apple"));
        expect_equal(ask(server, "SWAP apple plum"), "ok");
        expect_equal(other.join().value(), "ok");
        expect_equal(answer("GET apple"), "red");
    });
}

serve_at(address: String): io.IoResult<void> {
    var listener = io.TcpListener.bind(io.SocketAddress.parse(address)?)?;
    var bound = listener.local_address()?;
    print($"listening on {bound}");
    async.run(() => {
        # Out of descriptors, say: new clients wait until some of the others have left.
        while (serve(listener) is Err(error)) {
            io.File.stderr().print_line($"cannot accept a client: {error.message}");
            async.sleep(100);
        }
    });
    return io.IoResult<void>.Ok;
}

main(args: String[]): int {
    if (args.count == 1) {
        swap_both_ways();
    } else if (serve_at(args[1]) is Err(error)) {
        io.File.stderr().print_line(error.message);
        return 1;
    }
    return 0;
}
