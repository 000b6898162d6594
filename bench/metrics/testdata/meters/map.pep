struct Registry { var counts: HashMap<String, long> = HashMap<String, long>(); }

const registry = async.Mutex<Registry>(Registry());

type Mark = bool;
begin(): Mark { return false; }

count(name: String) {
    with (var r = registry.lock()) { r.counts[copy(name)] += 1; }
}

record(worker: int, began: Mark, odd: bool) { count(odd ? "unusual" : "usual"); }

report() {
    with (var r = registry.lock()) {
        for (var entry in r.counts) { print($"{entry.0}: {entry.1}"); }
    }
}
