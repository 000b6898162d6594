const booted = os.Instant.now();

log(message: String) { print($"{os.SystemTime.now().unix_milliseconds()} +{booted.elapsed().seconds_fraction():.3}s {message}"); }

type Mark = os.Instant;
begin(): Mark { return os.Instant.now(); }
record(worker: int, began: Mark, odd: bool) { log($"worker {worker + 1:>2} took {began.elapsed()} (odd: {odd})"); }
report() { log("done"); }
