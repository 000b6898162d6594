# A core's trap lands on a call, whose arguments must survive the cut.
# outcomes: 1, 2, 3
import async;

const tickets = async.Atomic<int>(0);

[Value]
struct Log {
    var count: int;
    var last: int;

    note(ticket: int) {
        for (var i in 0..1) { count++; }
        last = ticket;
    }
}

main() {
    var other = async.Thread.spawn(() => { for (var i in 0..2) { tickets.fetch_add(1); } });
    var log = Log();
    for (var i in 0..2) { log.note(tickets.fetch_add(1)); }
    other.join();
    print(log.last);
}
