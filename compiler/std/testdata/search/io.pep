# Each test's name starts with what the search must find.
import async;
import io;

const ANY_PORT = io.SocketAddress(io.IpAddress.loopback_v4(), 0);

pair(): (io.TcpStream, io.TcpStream) {
    var listener = io.TcpListener.bind(ANY_PORT).value();
    var client = io.TcpStream.connect(listener.local_address().value()).value();
    return (client, listener.accept().value().0);
}

first_read(sent: String): ulong {
    var (client, server) = pair();
    client.write_all(sent).value();
    return server.read(Array<u8>(), 64).value();
}

[Test] assertion_a_read_may_give_everything() { assert(first_read("abcde") != 5, "all"); }
[Test] assertion_a_read_may_give_one_byte() { assert(first_read("abcde") != 1, "one"); }
[Test] assertion_a_read_may_give_all_but_one() { assert(first_read("abcde") != 4, "all but one"); }
[Test] verified_a_read_gives_something() { assert(first_read("ab") > 0, "nothing"); }

[Test]
assertion_two_writes_may_arrive_as_one() {
    var (client, server) = pair();
    client.write_all("ab").value();
    var bytes = Array<u8>();
    var first = server.read(bytes, 64).value();
    client.write_all("cd").value();
    assert(first == 2 || server.read(bytes, 64).value() != 3, "the rest of one and all of the next");
}

[Test]
verified_short_reads_lose_and_reorder_nothing() {
    var (client, server) = pair();
    var transfer = client.into_transfer();
    async.Thread.spawn(() => {
        var stream = io.TcpStream.adopt(transfer).value();
        stream.write_all("abc").value();
        stream.write_all("defg").value();
    });
    var bytes = Array<u8>();
    while (server.read(bytes, 5).value() > 0) {}
    expect_true(bytes == "abcdefg".bytes());
}

[Test]
deadlock_both_ends_read() {
    var (client, server) = pair();
    server.read(Array<u8>(), 1);
}

[Test]
deadlock_nobody_reads_a_full_connection() {
    var (client, server) = pair();
    client.write_all("x".repeat(1024).repeat(1025));
}

[Test]
deadlock_a_task_waits_for_a_client_that_never_comes() {
    async.run(() => { io.TcpListener.bind(ANY_PORT).value().accept(); });
}

[Test]
assertion_a_close_can_overtake_a_write() {
    var (client, server) = pair();
    var transfer = server.into_transfer();
    async.Thread.spawn(() => { io.TcpStream.adopt(transfer).value().close(); });
    client.write_all("unwanted").value();
    assert(client.read(Array<u8>(), 1).is_ok(), "reset");
}

[Test]
assertion_a_read_may_time_out_before_the_answer() {
    var (client, server) = pair();
    var transfer = server.into_transfer();
    async.Thread.spawn(() => { io.TcpStream.adopt(transfer).value().write_all("x"); });
    client.set_read_timeout(60000).value();
    assert(client.read(Array<u8>(), 1).is_ok(), "timed out");
}

[Test]
assertion_other_tasks_run_during_a_connect() {
    async.run(() => {
        var listener = io.TcpListener.bind(ANY_PORT).value();
        var other = async.Task<void>.spawn_local(() => {});
        io.TcpStream.connect(listener.local_address().value()).value();
        assert(!other.is_finished(), "it ran");
    });
}

[Test]
verified_a_socket_passes_what_its_writer_saw() {
    var (client, server) = pair();
    var (transfer, data) = (client.into_transfer(), async.Atomic<int>(0));
    async.Thread.spawn(() => {
        var stream = io.TcpStream.adopt(transfer).value();
        data.store(1);
        stream.write_all("x");
    });
    server.read_exact(Array<u8>(), 1).value();
    expect_equal(data.load(), 1);
}

[Test]
verified_every_address_of_this_machine_is_loopback() {
    expect_true(io.TcpListener.bind(io.SocketAddress.parse("192.0.2.1:0").value()).error().is_address_not_available());
    var both = io.TcpListener.bind(io.SocketAddress.parse("[::]:0").value()).value();
    var port = both.local_address().value().port();
    expect_true(io.TcpListener.bind(io.SocketAddress(io.IpAddress.loopback_v4(), port)).error().is_address_in_use());
    var client = io.TcpStream.connect_host("localhost", port).value();
    expect_equal(both.accept().value().1.to_string(), $"[::ffff:127.0.0.1]:{client.local_address().value().port()}");
}

# Were any handle, port or name to grow, the states would never repeat.
[Test]
livelock_opening_and_closing_comes_back_to_one_state() {
    var path = io.Directory.temp().join("pepcheck-io-loop");
    while (true) {
        var (client, server) = pair();
        client.print_line(client.local_address().value().port()).value();
        server.read(Array<u8>(), 2).value();
        io.File.write_text(path, "again").value();
        io.File.remove(path).value();
    }
}

# Writes "new" over "old" while another thread reads the file.
read_during(update: shared () => void): String {
    var path = io.Directory.temp().join("pepcheck-io-settings");
    io.File.write_text(path, "old").value();
    async.Thread.spawn(update);
    return io.File.read_to_string(path).value();
}

[Test]
assertion_a_file_is_empty_while_it_is_rewritten() {
    var seen = read_during(() => { io.File.write_text(io.Directory.temp().join("pepcheck-io-settings"), "new"); });
    assert(seen == "old" || seen == "new", "torn");
}

[Test]
verified_a_rename_replaces_a_file_whole() {
    var seen = read_during(() => {
        var draft = io.Directory.temp().join("pepcheck-io-draft");
        io.File.write_text(draft, "new").value();
        io.File.rename(draft, io.Directory.temp().join("pepcheck-io-settings")).value();
    });
    assert(seen == "old" || seen == "new", "torn");
}

[Test]
verified_tasks_that_share_a_file_overwrite_nothing() {
    var path = io.Directory.temp().join("pepcheck-io-log");
    async.run(() => {
        var log = io.File.create(path).value();
        var other = async.Task<void>.spawn_local(() => { log.write_all("a").value(); });
        log.write_all("b").value();
        other.join();
    });
    var text = io.File.read_to_string(path).value();
    assert(text == "ab" || text == "ba", text);
}

[Test]
deadlock_a_file_call_needs_the_blocking_pool() {
    async.run_with(async.RuntimeOptions().blocking_threads(1), () => {
        var written = async.Latch(1);
        async.Task<void>.spawn_local(() => {
            io.File.stderr().print_line("queued");
            written.count_down();
        });
        async.run_blocking<void>(() => { written.wait(); });
    });
}

lock_file(name: String): io.File { return io.OpenOptions().write(true).create(true).open(io.Directory.temp().join(name)).value(); }

add_one(exclusive: bool) {
    var (guard, total) = (lock_file("lock"), io.Directory.temp().join("total"));
    (exclusive ? guard.lock() : guard.lock_shared()).value();
    io.File.write_text(total, io.File.read_to_string(total).ok_or("") + "1").value();
}

add_twice(exclusive: bool) {
    var other = async.Thread.spawn(() => { add_one(exclusive); });
    add_one(exclusive);
    other.join();
    assert(io.File.read_to_string(io.Directory.temp().join("total")).value() == "11", "lost");
}

[Test] verified_a_file_lock_excludes() { add_twice(true); }
[Test] assertion_shared_file_locks_do_not_exclude() { add_twice(false); }

lock_both(first: String, second: String) {
    var (one, other) = (lock_file(first), lock_file(second));
    one.lock().value();
    other.lock().value();
}

[Test]
deadlock_file_locks_in_two_orders() {
    var other = async.Thread.spawn(() => { lock_both("a", "b"); });
    lock_both("b", "a");
    other.join();
}

[Test]
assertion_a_read_only_file_refuses_writers() {
    lock_file("kept").set_read_only(true).value();
    assert(io.File.create(io.Directory.temp().join("kept")).is_ok(), "denied");
}
