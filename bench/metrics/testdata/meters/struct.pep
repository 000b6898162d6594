struct Stats {
    var usual: int;
    var unusual: int;
    var latency: os.Duration;
    var slowest_us: ulong;
}

const stats = async.Mutex<Stats>(Stats());

type Mark = os.Instant;
begin(): Mark { return os.Instant.now(); }

record(worker: int, began: Mark, odd: bool) {
    var took = os.Instant.now() - began;
    with (var s = stats.lock()) {
        if (odd) { s.unusual++; } else { s.usual++; }
        s.latency = s.latency + took;
        s.slowest_us = s.slowest_us.max(took.microseconds());
    }
}

report() {
    with (var s = stats.lock()) { print($"{s.unusual} of {s.usual + s.unusual}, in {s.latency}; at most {s.slowest_us}us"); }
}
