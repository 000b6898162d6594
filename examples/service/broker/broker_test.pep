import async;
import "broker";

# Counts a subscription's messages, which must have no gap.
follow(inbox: async.Channel<Message>): int {
    var (seen, last) = (0, 0 as long);
    for (var message in inbox) {
        expect_true(last == 0 || message.number == last + 1);
        last = message.number;
        seen += 1;
    }
    return seen;
}

[Test]
delivers_to_every_subscriber() {
    async.run(() => {
        var broker = Broker(16);
        var running = async.spawn<void>(() => { broker.run(); });
        var followers = Array<async.Task<int>>();
        for (var i in 0..3) {
            var inbox = broker.subscribe("orders");
            followers.append(async.spawn<int>(() => follow(inbox)));
        }
        for (var n in 0..10) { broker.publish("orders", n); }
        broker.close();
        running.join();
        for (var follower in followers) { expect_equal(follower.join().value(), 10); }
        expect_equal(broker.metrics.delivered.read(), 30);
    });
}

[Test]
keeps_topics_apart() {
    async.run(() => {
        var broker = Broker(16);
        var running = async.spawn<void>(() => { broker.run(); });
        var (orders, refunds) = (broker.subscribe("orders"), broker.subscribe("refunds"));
        var publishers = Array<async.Task<void>>();
        for (var p in 0..3) {
            publishers.append(async.spawn<void>(() => {
                for (var n in 0..3) {
                    if (p == 0) { broker.publish("refunds", n); } else { broker.publish("orders", 10 * p + n); }
                }
            }));
        }
        for (var publisher in publishers) { publisher.join(); }
        broker.close();
        expect_equal(follow(orders), 6);
        expect_equal(follow(refunds), 3);
        running.join();
    });
}

[Test]
drops_a_slow_subscriber() {
    async.run(() => {
        var broker = Broker(2);
        var running = async.spawn<void>(() => { broker.run(); });
        var (asleep, awake) = (broker.subscribe("orders"), broker.subscribe("orders"));
        var follower = async.spawn<int>(() => follow(awake));
        for (var n in 0..6) { broker.publish("orders", n); }
        broker.close();
        running.join();
        expect_equal(follow(asleep), 2);
        expect_true(follower.join().value() >= 2);
        expect_true(broker.metrics.dropped.read() >= 1);
    });
}
