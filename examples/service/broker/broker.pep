# A publish/subscribe broker. One task owns the topics, and drops a subscriber that falls too far behind.
import async;
import obs;

[Shared]
export struct Message {
    const topic: StringConstant;
    const number: long;
    const value: long;

    construct(topic: StringConstant, number: long, value: long) {
        this.topic = topic;
        this.number = number;
        this.value = value;
    }
}

enum Request {
    Subscribe(topic: StringConstant, inbox: async.Channel<Message>, done: async.Channel<bool>),
    Publish(topic: StringConstant, value: long),
}

[Shared]
export struct Metrics {
    const published: obs.Counter = obs.Counter();
    const delivered: obs.Counter = obs.Counter();
    const dropped: obs.Counter = obs.Counter();
}

struct Topic {
    var next_number: long = 1;
    var subscribers: Array<async.Channel<Message>> = Array<async.Channel<Message>>();
}

[Shared]
export struct Broker {
    const metrics: Metrics;
    const log: obs.Logger;
    const _backlog: ulong;
    const _requests: async.Channel<Request>;

    construct(backlog: ulong) {
        metrics = Metrics();
        log = obs.Logger("broker", obs.Level.Info);
        _backlog = backlog;
        _requests = async.Channel<Request>(4);
    }

    # The subscription gets all that is published after this returns.
    subscribe(topic: StringConstant): async.Channel<Message> {
        var (inbox, done) = (async.Channel<Message>(_backlog), async.Channel<bool>(1));
        if (!_requests.send(Request.Subscribe(topic, inbox, done))) {
            inbox.close();
            return inbox;
        }
        done.receive();
        return inbox;
    }

    publish(topic: StringConstant, value: long): bool { return _requests.send(Request.Publish(topic, value)); }

    close() { _requests.close(); }

    # Returns once the broker is closed and all that it has accepted is delivered.
    run() {
        var topics = HashMap<String, Topic>();
        for (var request in _requests) {
            match (request) {
                Subscribe(name, inbox, done) => {
                    _topic(topics, name).subscribers.append(inbox);
                    log.debug($"a subscriber joins {name}");
                    done.send(true);
                }
                Publish(name, value) => { _deliver(_topic(topics, name), name, value); }
            }
        }
        for (var named in topics) {
            for (var inbox in named.1.subscribers) { inbox.close(); }
        }
        log.info($"closed after {metrics.published.read()} messages");
    }

    _topic(topics: HashMap<String, Topic>, name: StringConstant): Topic {
        var key = $"{name}";
        if (!topics.contains(key)) { topics[key] = Topic(); }
        return topics[key];
    }

    _deliver(topic: Topic, name: StringConstant, value: long) {
        metrics.published.inc();
        var message = Message(name, topic.next_number, value);
        topic.next_number += 1;
        var kept = Array<async.Channel<Message>>();
        for (var inbox in topic.subscribers) {
            if (inbox.try_send(message)) {
                metrics.delivered.inc();
                kept.append(inbox);
            } else {
                log.warn($"dropping a slow subscriber of {name}");
                metrics.dropped.inc();
                inbox.close();
            }
        }
        topic.subscribers = kept;
    }
}
