import async;
import "supervisor";

fragile(message: String): bool { return message != "boom"; }

[Test]
restarts_a_failed_actor() {
    async.run(() => {
        var supervisor = Supervisor(3);
        var mailbox = supervisor.add("parser", fragile);
        var watching = async.Task<Array<String>>.spawn_local(() => supervisor.run());
        for (var message in ["a", "boom", "b", "boom", "c"]) { mailbox.send(copy(message)); }
        supervisor.stop();
        expect_true(watching.join().value().is_empty);
        expect_equal(supervisor.metrics.handled.read(), 3);
        expect_equal(supervisor.metrics.restarts.read(), 2);
    });
}

[Test]
gives_up_on_one_and_keeps_the_others() {
    async.run(() => {
        var supervisor = Supervisor(2);
        var mailboxes = Array<async.Channel<String>>();
        for (var i in 0..4) { mailboxes.append(supervisor.add($"actor-{i}", fragile)); }
        var watching = async.Task<Array<String>>.spawn_local(() => supervisor.run());
        for (var n in 0..5) {
            for (var i in 0..4) { mailboxes[i].send(i == 0 || n == i ? "boom" : $"job-{n}"); }
        }
        supervisor.stop();
        var lost = watching.join().value();
        expect_equal(lost.count, 1);
        expect_equal(lost[0], "actor-0");
        expect_equal(supervisor.metrics.handled.read(), 12);
    });
}

[Test]
answers_while_others_restart() {
    async.run(() => {
        var supervisor = Supervisor(5);
        var replies = async.Channel<String>();
        var mailbox = supervisor.add("echo", (message: String) => message != "boom" && replies.send(copy(message)));
        var watching = async.Task<Array<String>>.spawn_local(() => supervisor.run());
        var clients = Array<async.Task<void>>();
        for (var c in 0..3) {
            clients.append(async.Task<void>.spawn_local(() => {
                mailbox.send("boom");
                mailbox.send($"hello {c}");
                with (async.timeout(30000)) { expect_true(replies.receive().value().starts_with("hello")); }
            }));
        }
        for (var client in clients) { client.join(); }
        supervisor.stop();
        watching.join();
    });
}
