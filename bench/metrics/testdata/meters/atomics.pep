[Shared]
struct Metric {
    const _value: async.Atomic<long> = async.Atomic<long>(0);
    add(n: long) { _value.fetch_add(n); }
    read(): long { return _value.load(); }
}

const usual = Metric();
const unusual = Metric();
const latency_us = Metric();

type Mark = os.Instant;
begin(): Mark { return os.Instant.now(); }

record(worker: int, began: Mark, odd: bool) {
    if (odd) { unusual.add(1); } else { usual.add(1); }
    latency_us.add(began.elapsed().microseconds());
}

report() { print($"{unusual.read()} of {usual.read() + unusual.read()}, in {latency_us.read()}us"); }
