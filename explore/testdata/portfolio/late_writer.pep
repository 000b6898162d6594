# A writer that stops between its two locks, until the others have closed the books, has its row left out.
# The others get that far only if it has a worker nearly to itself.
import async;

struct Books {
    var closed: bool = false;
    var writers: int = 0;
    var rows: int = 0;
    var flushed: int = 0;
}

const books = async.Mutex<Books>(Books());
const quiet = books.condition();
const seen = async.Atomic<int>(0);

record(): bool {
    seen.fetch_add(1);
    with (var b = books.lock()) { if (b.closed) { return false; } }
    with (var b = books.lock()) { b.writers += 1; }
    seen.fetch_add(1);
    with (var b = books.lock()) {
        b.rows += 1;
        b.writers -= 1;
        quiet.notify_all();
    }
    return true;
}

main() {
    async.run(() => {
        var (sessions, users) = (Array<async.Task<void>>(), Array<async.Task<void>>());
        for (var id in 0..5) {
            var (requests, replies) = (async.Channel<int>(1), async.Channel<bool>(1));
            sessions.append(async.spawn<void>(() => { for (var n in requests) { replies.send(record()); } }));
            users.append(async.Task<void>.spawn_local(() => {
                for (var n in 0..8) {
                    requests.send(n);
                    if (!replies.receive().value()) { break; }
                }
                requests.close();
            }));
        }
        for (var i in 0..3) { users[i].join(); }
        with (var b = books.lock()) {
            b.closed = true;
            while (b.writers > 0) { quiet.wait(); }
            b.flushed = b.rows;
        }
        for (var user in users) { user.join(); }
        for (var session in sessions) { session.join(); }
        with (var b = books.lock()) { expect_equal(b.flushed, b.rows); }
    });
}
