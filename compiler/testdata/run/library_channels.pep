# Channel and Select.
import [Channel, Select, Thread] from async;

struct Noisy {
    var name: String;
    construct(this.name = "") {}
    destruct { print($"drop {name}"); }
}

text<T>(result: Result<T>): String { return result.is_ok() ? to_string(result.value()) : result.error().message; }

queueing() {
    var numbers = Channel<int>(2);
    print($"{text(numbers.try_receive())}, {text(numbers.receive_for(1))}, {text(numbers.receive_for(0))}"); # out: no value is waiting, no value is waiting, no value is waiting
    print($"{numbers.send(1)} {numbers.try_send(2)} {numbers.try_send(3)} {numbers.count} {numbers.is_closed()}"); # out: true true false 2 false
    var sender = Thread.spawn(() => {
        for (var n in 3..>9) { numbers.send(n); }
        numbers.close();
    });
    var order = text(numbers.receive());
    for (var n in numbers) { order += to_string(n); }
    sender.join();
    print($"{order} {numbers.send(0)} {numbers.is_closed()} {text(numbers.receive())}"); # out: 123456789 false true the channel is closed
}

ownership() {
    var parcels = Channel<Noisy>();
    parcels.send(Noisy("a"));
    parcels.send(Noisy("b"));
    parcels.send(Noisy("c"));
    parcels.close();
    parcels.send(Noisy("refused")); # out: drop refused
    parcels.receive(); # out: drop a
    print("end"); # out: end
} # out: drop b
# out: drop c

selecting() {
    var left = Channel<int>();
    var right = Channel<String>();
    var out = Channel<String>(1);
    var select = Select<String>();
    print($"{text(select.wait())}, {text(select.try_wait())}"); # out: the select has no channels, every channel is closed
    select.receive(left, (n: int): String => $"left{n}");
    select.receive(right, (word: String): String => word);
    print($"{text(select.try_wait())}, {text(select.wait_for(1))}"); # out: no value is waiting, the time ran out

    left.send(1);
    left.send(2);
    right.send("right");
    select.send(out, "x", (): String => "sent-x");
    select.send(out, "y", (): String => "sent-y");
    var fired = Array<String>();
    for (var i in 0..4) { fired.append(text(select.wait())); }
    print(" ".join(fired)); # out: left1 right sent-x left2

    var drainer = Thread.spawn(() => {
        Thread.sleep(1);
        out.receive();
        left.close();
        right.close();
    });
    print($"{text(select.wait())}, {text(select.wait())}, {text(out.receive())}"); # out: sent-y, every channel is closed, y
    drainer.join();
}

main(): int {
    queueing();
    ownership();
    selecting();
    return 0;
}
---
# Channels of nothing, of inline values, and of shared objects with a destructor.
import [Channel, Select, Thread, ThreadBody] from async;

[Shared]
struct Ticket {
    const number: int;
    construct(this.number = 0) {}
    destruct { print($"drop {number}"); }
}

main() {
    var ticks = Channel<void>();
    ticks.send();
    print($"{ticks.receive().is_ok()} {ticks.try_receive().is_ok()}"); # out: true false

    var pairs = Channel<(int, String)>();
    pairs.send((1, "one"));
    print(pairs.receive().value()); # out: (1, one)

    var tickets = Channel<Ticket>(1);
    var select = Select<int>();
    select.send(tickets, Ticket(1), (): int => 0);
    select.receive(tickets, (ticket: Ticket): int => ticket.number);
    print(select.wait().value() + select.wait().value()); # out: drop 1 # out: 1

    var work = Channel<ThreadBody>();
    var worker = Thread.spawn(() => {
        for (var job in work) { job(); }
    });
    var ticket = Ticket(2);
    work.send(() => { print(ticket.number); }); # out: 2
    work.close();
    worker.join();
} # out: drop 2
