# bugs: panic
# outcomes: true
# If the thread ends first, main drops the token while it holds the lock.
import async;

struct Box { var v: int; }
const m = async.Mutex<Box>(Box());

[Shared]
struct Token {
    destruct { with (var box = m.lock()) { box.v++; } }
}

work_with(token: Token): async.ThreadBody { return () => { print(token !== __null); }; }

main() {
    var thread: async.Thread;
    with (var box = m.lock()) { thread = async.Thread.spawn(work_with(Token())); }
    thread.join();
}
