# Producers and consumers share a bounded buffer under one lock.
struct Buffer {
    var items: Deque<int> = Deque<int>();
    var closed: bool;
}

const buffer = async.Mutex<Buffer>(Buffer());
const has_room = buffer.condition();
const has_item = buffer.condition();

put(item: int): bool {
    with (var b = buffer.lock()) {
        while (b.items.count == 3) { has_room.wait(); }
        b.items.push_back(item);
        has_item.notify_one();
        return b.items.count == 3;
    }
}

take(): int? {
    with (var b = buffer.lock()) {
        while (b.items.is_empty && !b.closed) { has_item.wait(); }
        if (b.items.is_empty) { return Optional<int>.Empty; }
        has_room.notify_one();
        return Optional<int>.Value(b.items.pop_front());
    }
}

produce(worker: int) {
    for (var item in 0..5) {
        var began = begin();
        record(worker, began, put(item));
    }
}

consume(worker: int) {
    while (take() is Value(item)) {
        assert(item < 5, "an item was made up");
        record(worker, begin(), item == 0);
    }
}

work() {
    var producers = Array<async.Thread>();
    var consumers = Array<async.Thread>();
    for (var w in 0..4) { producers.append(async.Thread.spawn(() => { produce(NAME); })); }
    for (var w in 0..2) { consumers.append(async.Thread.spawn(() => { consume(NAME); })); }
    for (var t in producers) { t.join(); }
    with (var b = buffer.lock()) {
        b.closed = true;
        has_item.notify_all();
    }
    for (var t in consumers) { t.join(); }
}
