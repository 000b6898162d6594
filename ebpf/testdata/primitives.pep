# A task waits three times on each primitive, for another that keeps it for 20 ms. For
# each it prints the name, and the least and the most that those waits can have taken.
# The program then ends at once.
import async;
import os;

struct Book { var entries: int; }

[Shared]
struct Rates { const base: int; }

const least = async.Atomic<ulong>(0);

linger() {
    var start = os.Instant.now();
    async.sleep(20);
    least.fetch_add(start.elapsed().nanoseconds());
}

# The other task has one turn before the wait, and lingers only once it has begun.
measure(name: String, keep: () => void, wait: () => void) {
    var most: ulong = 0;
    least.store(0);
    for (var _ in 0..3) {
        var keeper = async.Task<void>.spawn_local(keep);
        async.yield_now();
        var start = os.Instant.now();
        wait(); # at wait
        most += start.elapsed().nanoseconds();
        while (!keeper.is_finished()) { async.yield_now(); }
    }
    print("{0} 3 {1} {2}", name, least.load(), most);
}

pause() {
    async.yield_now();
    linger();
}

locks() {
    var ledger = async.Mutex<Book>(Book());
    var changed = ledger.condition();
    var rates = async.RwLock<Rates>(Rates());
    measure("ledger", () => {
        with (var _ = ledger.lock()) { pause(); } # at hold ledger
    }, () => {
        with (var book = ledger.lock()) { book.entries++; } # at ledger
    });
    measure("rates", () => {
        with (var _ = rates.read()) { pause(); } # at hold rates
    }, () => {
        with (var _ = rates.write()) {} # at rates
    });
    measure("changed", () => {
        pause();
        changed.notify_one();
    }, () => {
        with (var _ = ledger.lock()) { changed.wait(); } # at changed
    });
}

channels() {
    var empty = async.Channel<int>(1);
    var full = async.Channel<int>(1);
    full.send(0);
    var give = () => {
        pause();
        empty.send(1);
    };
    measure("empty", give, () => { empty.receive(); }); # at empty
    measure("full", () => {
        pause();
        full.receive();
    }, () => { full.send(1); }); # at full
    var select = async.Select<int>();
    select.receive(empty, (value: int) => value);
    measure("Select", give, () => { select.wait(); }); # at Select
    var silent = async.Channel<int>();
    silent.receive_for(1);
}

counts() {
    var permits = async.Semaphore(0);
    var meeting = async.Barrier(2);
    measure("permits", () => {
        pause();
        permits.release();
    }, () => { permits.acquire(); }); # at permits
    measure("meeting", () => {
        pause();
        meeting.wait();
    }, () => { meeting.wait(); }); # at meeting
    measure("opened", () => {}, () => {
        var opened = async.Latch(1);
        async.Task<void>.spawn_local(() => {
            linger();
            opened.count_down();
        });
        opened.wait(); # at opened
    });
}

main(): int {
    async.run(() => {
        locks();
        channels();
        counts();
        measure("Task.join", () => {}, () => { async.Task<void>.spawn_local(linger).join(); }); # at Task.join
    });
    return 0;
}
