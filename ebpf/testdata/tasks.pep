# Tasks of one worker, which never sleep in the kernel for a lock: main's task waits
# ten times and prints the least and the most that those waits can have taken, and
# then two others deadlock.
import async;
import os;

struct Book { var entries: int; var held: ulong; }

const ledger = async.Mutex<Book>(Book()); # at ledger
const left = async.Mutex<Book>(Book());
const right = async.Mutex<Book>(Book());

post() {
    with (var book = ledger.lock()) { # at hold
        async.yield_now(); # to main's task, which then waits
        var start = os.Instant.now();
        async.sleep(30);
        book.held += start.elapsed().nanoseconds();
    }
}

audit() {
    with (var book = ledger.lock()) { book.entries++; } # at lock
}

cross(first: async.Mutex<Book>, second: async.Mutex<Book>) {
    with (var a = first.lock()) {
        async.yield_now();
        with (var b = second.lock()) { b.entries += a.entries; } # at second
    }
}

main(): int {
    async.run(() => {
        var waited: ulong = 0;
        for (var _ in 0..10) {
            async.Task<void>.spawn_local(post);
            async.yield_now();
            var start = os.Instant.now();
            audit();
            waited += start.elapsed().nanoseconds();
        }
        with (var book = ledger.lock()) { print("10 {0} {1}", book.held, waited); }
        async.Task<void>.spawn_local(() => { cross(left, right); });
        async.Task<void>.spawn_local(() => { cross(right, left); });
        async.sleep(3600000);
    });
    return 0;
}
