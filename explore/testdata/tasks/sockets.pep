# How a worker learns that a socket is ready, and what else ends the wait.

import async;
import io;
import "helpers";

pair(): (io.TcpStream, io.TcpStream) {
    var listener = io.TcpListener.bind(io.SocketAddress(io.IpAddress.loopback_v4(), 0)).value();
    var client = io.TcpStream.connect(listener.local_address().value()).value();
    return (client, listener.accept().value().0);
}

# Starts a task that says how its read of one byte ended, and lets it park.
reader(stream: io.TcpStream, name: String): async.Task<void> {
    var task = go(() => {
        var read = stream.read(Array<u8>(), 1);
        print(read.is_ok() ? name : read.error().is_cancelled() ? "cancelled" : "failed");
    });
    async.yield_now();
    return task;
}

# outcomes: a b, b a
[Test]
a_later_connect_may_return_first() {
    var listener = io.TcpListener.bind(io.SocketAddress(io.IpAddress.loopback_v4(), 0)).value();
    var connect = (name: String) => go(() => { io.TcpStream.connect(listener.local_address().value()).value(); print(name); });
    async.run(() => { join_all([connect("a"), connect("b")]); });
}

# outcomes: b a
[Test]
sockets_are_noticed_as_they_became_ready() {
    var (a, b) = (pair(), pair());
    async.run(() => {
        var readers = [reader(a.1, "a"), reader(b.1, "b")];
        b.0.write_all("x");
        a.0.write_all("x");
        join_all(readers);
    });
}

# outcomes: job socket, socket job
[Test]
a_job_may_overtake_a_ready_socket() {
    var ends = pair();
    alone(() => {
        var task = reader(ends.1, "socket");
        ends.0.write_all("x");
        join_all([async.spawn<void>(() => { print("job"); }), task]);
    });
}

# outcomes: socket wake, wake socket
[Test]
a_ready_socket_may_overtake_a_wake() {
    var (client, server) = pair();
    var transfer = client.into_transfer();
    var values = async.Channel<int>();
    async.run(() => {
        var tasks = [go(() => { values.receive(); print("wake"); }), reader(server, "socket")];
        async.Thread.spawn(() => { values.send(1); io.TcpStream.adopt(transfer).value().write_all("x"); }).join();
        join_all(tasks);
    });
}

# outcomes: cancelled
[Test]
a_cancel_fails_a_read_whose_bytes_have_come() {
    var ends = pair();
    async.run(() => {
        var task = reader(ends.1, "read");
        ends.0.write_all("x");
        task.cancel();
        task.join();
    });
}

# outcomes: cancelled
[Test]
so_does_the_shutdown() {
    var ends = pair();
    async.run(() => {
        reader(ends.1, "read");
        ends.0.write_all("x");
    });
}

# outcomes: read
[Test]
a_cancelled_task_reads_what_it_need_not_wait_for() {
    var ends = pair();
    ends.0.write_all("x");
    async.run(() => { go(() => { ends.1.read(Array<u8>(), 1).value(); print("read"); }).cancel(); });
}
