# Correct uses of what threads share.
import async;

enum Mode { Idle = 1, Busy }

[Value] struct Span { var low: int; var mode: Mode; }

[Shared]
struct Counter<T> {
    const hits = async.Atomic<long>(0);
    const extra: T;
    const span: (Span, shared () => void);
    bump() { hits.fetch_add(1); }
}

[Shared] enum Message { Stop, Work(counter: Counter<int>) }

[ThreadLocal] var depth = -1;
[ThreadLocal] var mode: Mode;
const names = async.ThreadLocal<String>();

keep<T: Shared>(value: T): async.Atomic<T> { return async.Atomic<T>(value); }

struct Job { var steps: String[]; var log: Log; }
struct Log { destruct {} }
extend Log with Copyable<Log> { copy(): Log { return Log(); } }

threads() {
    const greeting = "hello";
    var counter = Counter<int>();
    var message = Message.Work(counter);
    async.Thread.spawn(counter.bump).join();
    async.Thread.spawn(() => { print(greeting); depth++; keep(message); }).join();
    var jobs = async.Channel<Job>();
    jobs.send(copy(Job()));
    with (var name = names.enter()) { print(name); } else { names.set("main"); }
}
