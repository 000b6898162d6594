# A rate limiter with a bucket of tokens for each client, which a thread refills.
import async;
import os;
import obs;

export enum Decision { Allowed, TimedOut, Closed }

struct Buckets {
    var tokens: HashMap<String, int> = HashMap<String, int>();
    var refused: long = 0;
    var closed: bool = false;
}

[Shared]
export struct Limiter {
    const burst: int;
    const allowed: obs.Counter;
    const waited_us: obs.Counter;
    const log: obs.Logger;
    const _buckets: async.Mutex<Buckets>;
    const _refilled: async.Condition<Buckets>;
    const _stop: async.Channel<bool>;

    construct(burst: int) {
        this.burst = burst;
        allowed = obs.Counter();
        waited_us = obs.Counter();
        log = obs.Logger("limiter", obs.Level.Info);
        _buckets = async.Mutex<Buckets>(Buckets());
        _refilled = _buckets.condition();
        _stop = async.Channel<bool>(1);
    }

    try_acquire(client: String): bool {
        with (var b = _buckets.lock()) {
            if (_take(b, client)) { return true; }
            b.refused += 1;
            log.debug($"refused {client}; {b.refused} so far");
            return false;
        }
    }

    acquire(client: String, milliseconds: ulong): Decision {
        var started = os.Instant.now();
        with (var b = _buckets.lock()) {
            while (!b.closed && !_take(b, client)) {
                var waited = started.elapsed().milliseconds();
                if (waited >= milliseconds) { return Decision.TimedOut; }
                _refilled.wait_for(milliseconds - waited);
            }
            waited_us.add(started.elapsed().microseconds());
            return b.closed ? Decision.Closed : Decision.Allowed;
        }
    }

    # Gives each client one token.
    refill() {
        with (var b = _buckets.lock()) {
            var clients = Array<String>();
            for (var bucket in b.tokens) { clients.append(bucket.0); }
            for (var client in clients) { b.tokens[client] = burst.min(b.tokens[client] + 1); }
            _refilled.notify_all();
        }
    }

    refill_every(milliseconds: ulong): async.Thread {
        return async.Thread.spawn(() => {
            while (_stop.receive_for(milliseconds).is_err() && !_stop.is_closed()) { refill(); }
        }, "refiller");
    }

    close() {
        with (var b = _buckets.lock()) {
            b.closed = true;
            _refilled.notify_all();
        }
        _stop.close();
    }

    _take(b: Buckets, client: String): bool {
        if (!b.tokens.contains(client)) { b.tokens[copy(client)] = burst; }
        if (b.tokens[client] == 0) { return false; }
        b.tokens[copy(client)] -= 1;
        allowed.inc();
        return true;
    }
}
