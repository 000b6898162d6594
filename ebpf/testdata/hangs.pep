# Tasks that hang, or only look as if they did. The argument picks a function. Each but
# standstill and relay runs beside a sleeping task, so that the program as a whole can go on.
import async;

struct Book { var entries: int; }

const ledger = async.Mutex<Book>(Book());

standstill() {
    var full = async.Channel<int>(1);
    var sender = async.spawn<void>(() => {
        full.send(1);
        full.send(2);
    });
    sender.join();
}

enter() {
    with (var book = ledger.lock()) { book.entries++; }
}

join_local() {
    with (var _ = ledger.lock()) { async.Task<void>.spawn_local(enter).join(); }
}

join_spawned() {
    with (var _ = ledger.lock()) { async.spawn<void>(enter).join(); }
}

blocking_call() {
    with (var _ = ledger.lock()) { async.run_blocking<void>(enter); }
}

full_channel() {
    var jobs = async.Channel<int>(1);
    async.Thread.spawn(() => {
        for (var _ in jobs) { enter(); }
    }, "consumer");
    with (var _ = ledger.lock()) {
        while (true) { jobs.send(1); }
    }
}

# The task that has the lock could let go, but its worker is in Thread.join.
held_worker() {
    async.Task<void>.spawn_local(() => {
        with (var _ = ledger.lock()) { async.sleep(1); }
    });
    async.yield_now();
    async.Thread.spawn(enter, "helper").join(); # at join helper
}

# Nobody reads the output.
blocked_print() {
    while (true) { print("{0}", "x".repeat(4096)); } # at print
}

spin() {
    var never = async.Atomic<bool>(false);
    while (!never.load()) {}
}

# The rest are no deadlocks.

slow_consumer() {
    var jobs = async.Channel<int>(1);
    async.Task<void>.spawn_local(() => {
        for (var _ in jobs) { async.sleep(3600000); }
    });
    async.Task<void>.spawn_local(() => {
        while (true) { jobs.send(1); }
    });
}

# The only task that has ever received waits to send, while another has its first permit.
permits() {
    var taken = async.Channel<int>(1);
    for (var i in 0..2) {
        async.Task<void>.spawn_local(() => {
            while (true) {
                taken.send(1);
                if (i == 1) { async.sleep(3600000); }
                taken.receive();
                async.yield_now();
            }
        });
    }
}

# A receiver has come and gone, as a server's connections do, so another may.
passing_receivers() {
    var mail = async.Channel<int>(1);
    mail.try_receive();
    async.Task<void>.spawn_local(() => { mail.try_receive(); }).join();
    mail.send(1);
    async.Task<void>.spawn_local(() => {
        mail.try_receive();
        while (true) { mail.send(1); }
    });
    mail.send(2);
}

# The sender has been given room, and would unlock if its worker were not busy.
woken() {
    var jobs = async.Channel<int>(1);
    with (var _ = ledger.lock()) {
        jobs.send(1);
        async.Task<void>.spawn_local(() => {
            async.Thread.spawn(() => {
                jobs.receive();
                enter();
            });
            spin();
        });
        jobs.send(2);
    }
}

time_limit() {
    with (var _ = ledger.lock()) {
        with (async.timeout(3600000)) { async.Task<void>.spawn_local(enter).join(); }
    }
}

# One value goes round two tasks and a thread, so nearly all are asleep at any moment. A
# sender has the lock while it waits for room, but only when a receive is sure to come first.
relay() {
    var out = async.Channel<int>(1);
    var onward = async.Channel<int>(1);
    var back = async.Channel<int>(1);
    async.Thread.spawn(() => {
        for (var value in onward) { back.send(value); }
    });
    async.spawn<void>(() => {
        while (true) {
            out.receive();
            enter();
            onward.send(out.receive().value());
        }
    });
    while (true) {
        with (var _ = ledger.lock()) {
            out.send(1);
            out.send(2);
        }
        back.receive();
    }
}

main(args: String[]): int {
    var mode = args[1];
    async.run_with(async.RuntimeOptions().workers(2), () => {
        if (mode == "standstill") { standstill(); }
        if (mode == "relay") { relay(); }
        async.Task<void>.spawn_local(() => { async.sleep(3600000); });
        async.yield_now();
        if (mode == "join-local") { join_local(); }
        if (mode == "join-spawned") { join_spawned(); }
        if (mode == "blocking-call") { blocking_call(); }
        if (mode == "full-channel") { full_channel(); }
        if (mode == "held-worker") { held_worker(); }
        if (mode == "blocked-print") { blocked_print(); }
        if (mode == "spin") { spin(); }
        if (mode == "slow-consumer") { slow_consumer(); }
        if (mode == "permits") { permits(); }
        if (mode == "passing-receivers") { passing_receivers(); }
        if (mode == "woken") { woken(); }
        if (mode == "time-limit") { time_limit(); }
        async.Channel<int>().receive();
    });
    return 0;
}
