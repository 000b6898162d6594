# Tests of ebpf/testdata/services/jobq, beside which TestLooseMutants puts this file.
import async;
import io;
import obs;
import "queue";
import "server";

start(workers: int = 4, depth: ulong = 8): Server {
    var config = Config();
    config.workers = workers;
    config.queue_depth = depth;
    return Server.start("127.0.0.1:0", Queue(config, obs.Logger("jobq", obs.Level.Info), demo_handler)).value();
}

connect(server: Server): Client { return Client(io.TcpStream.connect(server.address()).value()); }

submit_and_wait(client: Client, payload: String): String {
    var reply = client.call($"SUBMIT {payload}");
    assert(reply.starts_with("OK "), $"submit was answered with '{reply}'");
    return client.call($"WAIT {reply.substr(3, 20)}");
}

[Test]
runs_one_job() {
    async.run(() => {
        var server = start();
        expect_equal(submit_and_wait(connect(server), "hello"), "Done");
        server.shutdown();
    });
}

[Test]
retries_then_gives_up() {
    async.run(() => {
        var server = start();
        var client = connect(server);
        expect_equal(submit_and_wait(client, "flaky"), "Done");
        expect_equal(submit_and_wait(client, "poison"), "Failed");
        server.shutdown();
        expect_equal(server.queue.metrics.retries.read(), 3);
    });
}
