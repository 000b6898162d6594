# A call may wait wherever it would wait alone, and nowhere else.
# linearize: verified --type Spinning
# linearize: verified --type Permits --threads 3 --calls 1
# linearize: deadlock --type Drowsy
# linearize: verified --type Timed<String>
import async;

[Shared]
struct Spinning {
    const permits = async.Atomic<int>(0);

    release() { permits.fetch_add(1); }

    acquire() {
        while (true) {
            var left = permits.load();
            if (left > 0 && permits.compare_exchange(left, left - 1)) { return; }
        }
    }
}

[Shared]
struct Permits {
    const permits = async.Semaphore(0);

    release() { permits.release(); }
    acquire() { permits.acquire(); }
}

struct Count { var left: int; }

[Shared]
struct Drowsy {
    const count: async.Mutex<Count>;
    const changed: async.Condition<Count>;

    construct() {
        count = async.Mutex<Count>(Count());
        changed = count.condition();
    }

    release() {
        with (var c = count.lock()) {
            c.left++;
            changed.notify_all();
        }
    }

    acquire() {
        with (var c = count.lock()) { if (c.left > 0) { c.left--; return; } }
        with (var c = count.lock()) {
            changed.wait();
            while (c.left == 0) { changed.wait(); }
            c.left--;
        }
    }
}

[Shared]
struct Timed<T> {
    const values = async.Channel<T>(1);

    put([Move] value: T): bool { return values.send(move(value)); }
    take(): Result<T> { return values.receive_for(5); }
}
