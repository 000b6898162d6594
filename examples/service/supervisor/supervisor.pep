# Actors with mailboxes, and a supervisor that restarts one that fails, with backoff, up to a limit.
import async;
import obs;

# Handles one message, and tells whether the actor survives it.
export type Behaviour = shared (String) => bool;

enum Event { Stopped(index: int), Failed(index: int, message: String) }

[Shared]
export struct Metrics {
    const handled: obs.Counter = obs.Counter();
    const restarts: obs.Counter = obs.Counter();
}

struct Child {
    const name: String;
    const behaviour: Behaviour;
    const mailbox: async.Channel<String> = async.Channel<String>(8);
    var restarts: int = 0;

    construct(name: String, behaviour: Behaviour) {
        this.name = name;
        this.behaviour = behaviour;
    }
}

export struct Supervisor {
    const metrics: Metrics = Metrics();
    const log: obs.Logger = obs.Logger("supervisor", obs.Level.Info);
    const max_restarts: int;
    const _events: async.Channel<Event> = async.Channel<Event>();
    var _children: Array<Child> = Array<Child>();

    construct(max_restarts: int) { this.max_restarts = max_restarts; }

    add(name: String, behaviour: Behaviour): async.Channel<String> {
        var child = Child(name, behaviour);
        _children.append(child);
        _start(_children.count as int - 1, 0);
        return child.mailbox;
    }

    # Lets the actors finish their mail.
    stop() {
        for (var child in _children) { child.mailbox.close(); }
    }

    # Returns when all actors have stopped, with the names of those that it gave up on.
    run(): Array<String> {
        var (running, lost) = (_children.count, Array<String>());
        while (running > 0) {
            match (_events.receive().value()) {
                Stopped(index) => { running -= 1; }
                Failed(index, message) => {
                    var child = _children[index];
                    log.warn($"{child.name} failed on '{message}'");
                    if (child.restarts == max_restarts) {
                        child.mailbox.close();
                        lost.append(child.name);
                        running -= 1;
                    } else {
                        child.restarts += 1;
                        metrics.restarts.inc();
                        _start(index, 10 << child.restarts);
                    }
                }
            }
        }
        return lost;
    }

    _start(index: int, delay: ulong) {
        var (mailbox, behaviour, events, counted) = (_children[index].mailbox, _children[index].behaviour, _events, metrics);
        async.spawn<void>(() => {
            async.sleep(delay);
            for (var message in mailbox) {
                if (!behaviour(message)) {
                    events.send(Event.Failed(index, copy(message)));
                    return;
                }
                counted.handled.inc();
            }
            events.send(Event.Stopped(index));
        });
    }
}
