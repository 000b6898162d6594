# main waits ten times for a lock that another thread holds, and prints the least and
# the most that those waits can have taken. Then it runs into time limits for ever.
import async;
import io;
import os;

struct Book { var held: ulong; }

const ledger = async.Mutex<Book>(Book()); # at ledger
const locked = async.Channel<int>();
const silent = async.Channel<int>();

# Returns once main sleeps in a futex wait that is like this.
await_main(call: String) {
    while (!io.File.read_to_string(io.Path("/proc/self/syscall")).value().contains(call)) { async.Thread.sleep(1); }
}

post() {
    await_main(" 0x80 ");
    with (var book = ledger.lock()) { # at hold
        locked.send(1);
        await_main(" 0x80 0x2 0x0 "); # for a contended mutex
        var start = os.Instant.now();
        async.Thread.sleep(50);
        book.held += start.elapsed().nanoseconds();
    }
}

audit(): ulong {
    with (var book = ledger.lock()) { return book.held; } # at lock
}

review(): ulong { return audit(); } # at audit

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
    print("10 {0} {1}", audit(), waited);
    while (true) { silent.receive_for(20); }
}
