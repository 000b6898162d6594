# What a worker must notice while its tasks wait for real sockets. A miss hangs.
import async;
import io;

const ANY_PORT = io.SocketAddress(io.IpAddress.loopback_v4(), 0);

connected(): (io.TcpStream, io.TcpStream) {
    var listener = io.TcpListener.bind(ANY_PORT).value();
    var near = io.TcpStream.connect(listener.local_address().value()).value();
    return (near, listener.accept().value().0);
}

read_byte(stream: io.TcpStream): bool { return stream.read(Array<u8>(), 1).ok_or(0) == 1; }

timers_and_mail() {
    var (near, far) = connected();
    var reader = async.Task<bool>.spawn_local(() => read_byte(near));
    for (var round in 0..200) {
        expect_equal(async.run_blocking<int>(() => 7), 7);
        expect_equal(async.spawn<int>(() => 8).join().value(), 8);
    }
    async.sleep(2);
    far.write_all("x").value();
    assert(reader.join().value(), "the read failed");
}

busy_worker() {
    var (near, far) = connected();
    var got = Array<bool>();
    async.Task<void>.spawn_local(() => { got.append(read_byte(near)); });
    async.yield_now();
    far.write_all("x").value();
    while (got.is_empty) { async.yield_now(); }
    assert(got[0], "the read failed");
}

# The stream waits in one runtime, then in a second while the first is held, then in the first again.
wandering_stream() {
    var (near, far) = connected();
    for (var round in 0..20) {
        wait_for_byte(near, far);
        var (there, back) = (near.into_transfer(), far.into_transfer());
        var returned = async.Channel<io.SocketTransfer>(2);
        async.Thread.spawn(() => {
            async.run(() => {
                var (one, other) = (io.TcpStream.adopt(there).value(), io.TcpStream.adopt(back).value());
                wait_for_byte(one, other);
                returned.send(one.into_transfer());
                returned.send(other.into_transfer());
            });
        }).join();
        near = io.TcpStream.adopt(returned.receive().value()).value();
        far = io.TcpStream.adopt(returned.receive().value()).value();
    }
}

wait_for_byte(near: io.TcpStream, far: io.TcpStream) {
    var reader = async.Task<bool>.spawn_local(() => read_byte(near));
    async.yield_now();
    far.write_all("x").value();
    assert(reader.join().value(), "the read failed");
}

shared_listener() {
    var listener = io.SharedTcpListener.bind(ANY_PORT).value();
    async.spawn_on_each_worker(() => {
        while (listener.accept() is Ok(pair)) { pair.0.write_all("x").value(); }
    });
    for (var round in 0..200) { assert(read_byte(io.TcpStream.connect(listener.local_address().value()).value()), "nobody answered"); }
}

main() {
    var options = async.RuntimeOptions().workers(3);
    async.run_with(options, () => { timers_and_mail(); });
    async.run_with(options, () => { busy_worker(); });
    async.run_with(options, () => { wandering_stream(); });
    async.run_with(options, () => { shared_listener(); });

    for (var round in 0..100) {
        async.run(() => {
            var (near, far) = connected();
            wait_for_byte(near, far);
        });
    }
    assert(!io.Path("/dev/fd/50").exists(), "descriptors leak");
    print("done");
}
