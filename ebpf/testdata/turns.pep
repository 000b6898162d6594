# main waits ten times for a lock that another thread holds, and times those waits.
import async;
import os;

struct Book { var entries: int; }

const ledger = async.Mutex<Book>(Book()); # at ledger
const locked = async.Channel<int>();
const silent = async.Channel<int>();

post() {
    async.Thread.sleep(5);
    with (var book = ledger.lock()) { # at hold
        locked.send(1);
        async.Thread.sleep(50);
        book.entries++;
    }
}

audit() {
    with (var book = ledger.lock()) { book.entries++; } # at lock
}

review() { audit(); } # at audit

main(): int {
    var waited: ulong = 0;
    for (var _ in 0..10) {
        var poster = async.Thread.spawn(post, "poster");
        locked.receive(); # at receive
        var start = os.Instant.now();
        review(); # at review
        waited += start.elapsed().nanoseconds();
        poster.join();
    }
    silent.receive_for(20);
    print("10 {0}", waited);
    return 0;
}
