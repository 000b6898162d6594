# The workload of the same name in bench/peers.
const N = 4;
const K = 4;
const KEYS = 3;

[Shared]
struct Entry {
    const key: int;
    const square: int;
    construct(this.key = 0, this.square = 0) {}
}

[Shared]
struct Cache {
    const newer: async.Atomic<Entry>;
    const older: async.Atomic<Entry>;
    construct() {
        newer = async.Atomic<Entry>(Entry());
        older = async.Atomic<Entry>(Entry());
    }

    find(key: int): Entry {
        var entry = newer.load();
        if (entry.key == key) {
            return entry;
        }
        entry = older.load();
        if (entry.key == key) {
            return entry;
        }
        return __null;
    }
}

const cache = async.RwLock<Cache>(Cache());

square_of(key: int): int {
    with (var c = cache.read()) {
        var entry = c.find(key);
        if (entry !== __null) {
            return entry.square;
        }
    }
    with (var c = cache.write()) {
        if (c.find(key) === __null) {
            c.older.store(c.newer.load());
            c.newer.store(Entry(key, key * key));
        }
        assert(c.newer.load().key != c.older.load().key, "no key is cached twice");
    }
    return key * key;
}

client(id: int) {
    for (var i in 0..K) {
        var key = (id + i) % KEYS + 1;
        var began = begin();
        assert(square_of(key) == key * key, "the cache has the right value");
        record(id, began, key == 1);
    }
}

work() {
    var clients = Array<async.Thread>();
    for (var id in 0..N) {
        clients.append(async.Thread.spawn(() => { client(id); }));
    }
    for (var thread in clients) {
        thread.join();
    }
}
