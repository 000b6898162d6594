# linearize: verified --type Bounded
# linearize: verified --type Bounded --model channel
# A bounded channel on one Mutex, with a Condition for each side to wait on.
import async;

struct Buffer {
    var items: int[];
    var closed: bool;

    construct() { items = Array<int>(); }
}

[Shared]
struct Bounded {
    const capacity: ulong;
    const buffer: async.Mutex<Buffer>;
    const has_room: async.Condition<Buffer>;
    const has_item: async.Condition<Buffer>;

    construct(capacity: ulong) {
        this.capacity = capacity;
        buffer = async.Mutex<Buffer>(Buffer());
        has_room = buffer.condition();
        has_item = buffer.condition();
    }

    send(value: int): bool {
        with (var b = buffer.lock()) {
            while (!b.closed && b.items.count >= capacity) { has_room.wait(); }
            if (b.closed) { return false; }
            b.items.append(value);
            has_item.notify_one();
            return true;
        }
    }

    receive(): Optional<int> {
        with (var b = buffer.lock()) {
            while (!b.closed && b.items.is_empty) { has_item.wait(); }
            if (b.items.is_empty) { return Optional<int>.Empty; }
            var value = b.items[0];
            b.items.remove_at(0);
            has_room.notify_one();
            return Optional<int>.Value(value);
        }
    }

    close() {
        with (var b = buffer.lock()) {
            b.closed = true;
            has_room.notify_all();
            has_item.notify_all();
        }
    }
}
