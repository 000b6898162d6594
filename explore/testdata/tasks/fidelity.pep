# Details of the official runtime that a program can see.
import async;
import [Atomic, Channel, Select, Task] from async;

struct Tally { var n: int; }

# Two tasks of one worker lose an update only if the call parks the first.
update_around(call: async.ThreadBody, meanwhile: async.ThreadBody) {
    var other = async.Thread.spawn(meanwhile);
    async.run(() => {
        var tally = Tally();
        var bump = () => {
            var seen = tally.n;
            call();
            tally.n = seen + 1;
        };
        var second = Task<void>.spawn_local(bump);
        bump();
        second.join();
        expect_true(tally.n == 2);
    });
    other.join();
}

# bugs: assertion
[Test]
semaphore_call_parks() {
    var permits = async.Semaphore(0);
    update_around(() => { permits.try_acquire(); }, () => { permits.release(); });
}

# bugs: assertion
[Test]
latch_call_parks() {
    var latch = async.Latch(3);
    update_around(() => { latch.count_down(); }, () => { latch.is_ready(); });
}

# bugs: assertion
[Test]
barrier_call_parks() {
    var barrier = async.Barrier(1);
    update_around(() => { barrier.wait(); }, () => { barrier.wait(); });
}

# bugs: assertion
[Test]
reader_parks_behind_a_reader() {
    var table = async.RwLock<int>(0);
    update_around(() => { with (table.read()) {} }, () => { with (table.read()) {} });
}

[Test]
no_park_for_a_call_on_another_object() {
    var (own, other) = (async.Semaphore(0), async.Semaphore(0));
    update_around(() => { own.release(); }, () => { other.release(); });
}

[Test]
no_park_for_a_call_that_is_over() {
    var permits = async.Semaphore(0);
    async.Thread.spawn(() => { permits.release(); }).join();
    update_around(() => { permits.release(); }, () => {});
}

# The waiters park before there is a second thread, and go on after.
[Test]
waits_outlast_the_first_thread() {
    var table = async.RwLock<int>(0);
    async.run(() => {
        var guard = table.write();
        var reader = Task<void>.spawn_local(() => { with (table.read()) {} });
        var writer = Task<void>.spawn_local(() => { with (table.write()) { async.yield_now(); } });
        async.yield_now();
        var other = async.Thread.spawn(() => { with (table.try_read()) {} });
        guard.exit();
        reader.join();
        writer.join();
        other.join();
    });
}

# Starts two tasks that wait, cancels the second, and then makes room for one.
second_gives_up(wait: () => bool, allow: () => void) {
    async.run(() => {
        var went_on = Tally();
        var first = Task<bool>.spawn_local(wait);
        var second = Task<void>.spawn_local(() => { went_on.n = wait() as int; });
        async.yield_now();
        second.cancel();
        allow();
        expect_true(first.join().value());
        expect_true(went_on.n == 0);
    });
}

select_on(jobs: Channel<int>): Select<int> {
    var select = Select<int>();
    select.receive(jobs, (n: int): int => n);
    return select;
}

[Test]
cancelled_receive_takes_nothing() {
    var jobs = Channel<int>();
    second_gives_up(() => jobs.receive().is_ok(), () => { jobs.send(1); });
}

[Test]
cancelled_select_takes_nothing() {
    var jobs = Channel<int>();
    second_gives_up(() => select_on(jobs).wait().is_ok(), () => { jobs.send(1); });
}

[Test]
cancelled_send_adds_nothing() {
    var jobs = Channel<int>(1);
    jobs.send(0);
    second_gives_up(() => jobs.send(1), () => { jobs.receive(); });
}

# A wake that comes first wins, wherever the receiver is by then.
[Test]
value_sent_before_a_cancel_arrives() {
    var jobs = Channel<int>();
    async.run(() => {
        var receiver = async.spawn(() => { expect_true(jobs.receive().is_ok()); });
        jobs.send(1);
        receiver.cancel();
    });
}

# outcomes: the task was cancelled
[Test]
cancel_outranks_a_limit_of_nothing() {
    async.run(() => { Task<void>.spawn_local(() => { print(Channel<int>().receive_for(0).error().message); }); });
}

struct Note {
    var name: String;
    construct(name: String) { this.name = name; }
    destruct { print($"{name}:{older.is_set()}"); }
}

const older = async.TaskLocal<Note>();
const newer = async.TaskLocal<Note>();

# outcomes: b:true a:false
[Test]
task_values_go_newest_first() {
    async.run(() => {
        older.set(Note("a"));
        newer.set(Note("b"));
    });
}

# outcomes: a:false b:false
[Test]
thread_values_go_in_the_order_of_their_variables() {
    async.Thread.spawn(() => {
        newer.set(Note("b"));
        older.set(Note("a"));
    }).join();
}

# outcomes: a:false b:false end
[Test]
a_value_dies_with_its_variable() {
    async.ThreadLocal<Note>().set(Note("a"));
    async.run(() => {
        async.TaskLocal<Note>().set(Note("b"));
        print("end");
    });
}

[Test]
a_permit_can_be_given_back_early() {
    var pool = async.Semaphore(1);
    with (var permit = pool.permit()) {
        permit.exit();
        expect_true(pool.try_acquire());
    }
    expect_true(!pool.try_acquire());
}
