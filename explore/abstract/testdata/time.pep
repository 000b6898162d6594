# Readings of the clock, and timers.
import async;
import os;

struct Gate { var open: bool; var waited_us: ulong; }

pass(gate: async.Mutex<Gate>, opened: async.Condition<Gate>, limit_ms: ulong): bool {
    var started = os.Instant.now();
    with (var g = gate.lock()) {
        while (!g.open) {
            var waited = started.elapsed().milliseconds();
            if (waited >= limit_ms) { return false; }
            opened.wait_for(limit_ms - waited);
        }
        g.waited_us += started.elapsed().microseconds();
    }
    return true;
}

# The gate opens after so many sleeps.
opens_in_time(sleeps: int, each_ms: ulong, limit_ms: ulong) {
    var gate = async.Mutex<Gate>(Gate());
    var opened = gate.condition();
    var opener = async.Thread.spawn(() => {
        for (var i in 0..sleeps) { async.Thread.sleep(each_ms); }
        with (var g = gate.lock()) { g.open = true; opened.notify_all(); }
    });
    assert(pass(gate, opened, limit_ms), "too late");
    opener.join();
}

# proves: the time
only_logged() {
    var start = os.Instant.now();
    async.Thread.spawn(() => { print($"{os.SystemTime.now().unix_seconds()}: {start.elapsed()}"); }).join();
    var end = os.Instant.now();
    print((end - start).seconds_fraction());
}

# proves: the time read at
logged_beside_a_deadline() {
    var booted = os.Instant.now();
    var deadline = os.Instant.now() + os.Duration.from_seconds(1);
    if (os.Instant.now() > deadline) { print(booted.elapsed()); }
}

# clock: 500ms
# proves: no run lasts over 500ms
guard_never_fires() { opens_in_time(0, 0, 5000); }

# clock: 500ms
# proves: no run lasts over
guard_beside_backoffs() { opens_in_time(3, 20, 30000); }

# clock: 500ms
# proves: no run lasts over
guard_of_a_task() {
    async.run(() => {
        var answers = async.Channel<int>();
        var task = async.Task<void>.spawn_local(() => { async.sleep(10); answers.send(1); });
        assert(answers.receive_for(30000).is_ok(), "too late");
        task.join();
    });
}

# clock: idle
# proves: fewer than a million times
ages_in_whole_milliseconds() {
    var born = os.Instant.now();
    var other = async.Thread.spawn(() => { async.Thread.sleep(15); assert(born.elapsed().milliseconds() == 15, "exact"); });
    async.Thread.sleep(20);
    assert(born.elapsed() > os.Duration.from_milliseconds(20), "a reading later");
    other.join();
}

# fails
any_stall_passes_a_guard() { opens_in_time(0, 0, 5000); }

# clock: 500ms
# fails
stall_reaches_the_limit() { opens_in_time(0, 0, 500); }

# clock: 500ms
# fails
timer_as_long_as_the_stall() {
    var answers = async.Channel<int>();
    async.Thread.spawn(() => { answers.send(1); });
    assert(answers.receive_for(500).is_ok(), "too late");
}

# clock: 500ms
# fails
sleeps_add_up() {
    var answers = async.Channel<int>();
    async.Thread.spawn(() => { for (var i in 0..3) { async.Thread.sleep(400); } answers.send(1); });
    assert(answers.receive_for(1100).is_ok(), "too late");
}

# clock: 500ms
# fails
stalls_add_up() {
    var answers = async.Channel<int>();
    async.Thread.spawn(() => { for (var i in 0..3) { async.Thread.sleep(1); } answers.send(1); });
    assert(answers.receive_for(1400).is_ok(), "too late");
}

# clock: 500ms
# fails
only_a_long_timer_is_left() { assert(async.Channel<int>().receive_for(30000).is_ok(), "too late"); }

# clock: 500ms
# fails
spins_until_a_long_timer() {
    var flag = async.Atomic<bool>(false);
    async.Thread.spawn(() => { async.Thread.sleep(30000); flag.store(true); });
    while (!flag.load()) {}
    assert(false, "reached");
}

# clock: 500ms
# endless: true
# fails
endless_spin_on_the_clock() {
    var start = os.Instant.now();
    var stop = async.Atomic<bool>(false);
    while (start.elapsed().seconds() < 30 && !stop.load()) {}
    assert(false, "reached");
}

# clock: 500ms
# fails
long_backoff_of_a_retry() {
    var start = os.Instant.now();
    var top = async.Atomic<int>(0);
    var raise = () => {
        while (true) {
            var seen = top.load();
            if (top.compare_exchange(seen, seen + 1)) { return; }
            async.Thread.sleep(5000);
        }
    };
    var ready = async.Atomic<bool>(false);
    var other = async.Thread.spawn(() => { top.fetch_add(1); });
    raise();
    other.join();
    assert(start.elapsed().seconds() < 3, "slow");
}

# fails
earlier_minus_later() {
    var start = os.Instant.now();
    var end = os.Instant.now();
    print(start - end);
}

# fails
changed_after_the_reading() {
    var other = os.Instant.now();
    var end = os.Instant.now();
    other = os.Instant.now();
    print(end - other);
}

struct Stamp { var at: os.Instant = os.Instant.now(); }

# fails
loaded_after_a_step() {
    var stamp = Stamp();
    var end = os.Instant.now();
    stamp.at = os.Instant.now();
    print(end - stamp.at);
}

# fails
elapsed_of_a_time_to_come() { print((os.Instant.now() + os.Duration.from_seconds(5)).elapsed()); }

# fails
divides_by_a_time() {
    var start = os.Instant.now();
    print(1000 / start.elapsed().milliseconds());
}

struct Latency { var total_us: int; }

# fails
narrow_sum_of_times() {
    var latency = Latency();
    var start = os.Instant.now();
    latency.total_us += 1000000;
    for (var i in 0..3) { latency.total_us += (start.elapsed().milliseconds() * 300) as int; }
}

# clock: idle
# fails
age_is_off_by_one() {
    var born = os.Instant.now();
    async.Thread.sleep(20);
    assert(born.elapsed().milliseconds() > 20, "older");
}

# clock: idle
# fails
child_is_born_late() {
    var born = os.Instant.now();
    async.Thread.sleep(20);
    async.Thread.spawn(() => { assert(born.elapsed().milliseconds() < 10, "young"); }).join();
}

# clock: idle
# fails
order_of_readings() {
    var first = os.Instant.now();
    var second = os.Instant.now();
    assert(second <= first, "equal");
}

# clock: idle
# fails
spins_on_the_clock() {
    async.Thread.spawn(() => {
        var start = os.Instant.now();
        while (start.elapsed().milliseconds() < 50) {}
        assert(false, "reached");
    });
    async.Thread.sleep(100);
}
