import async;
import [Channel, Mutex, Thread] from async;

struct S {}

const state = Mutex<S>(S());
const other = Mutex<S>(S());

touch() { with (state.lock()) {} }

joins() {
    var needs = Thread.spawn(touch);
    var free = Thread.spawn(() => { with (state.try_lock()) {} });
    var parents = [Thread.spawn(() => Thread.spawn(touch).join())];
    with (state.lock()) {
        needs.join(); # warning: 'state' is held while joining 'needs', and that thread needs it # note: the other thread locks it here, in touch
        free.join();
        for (var parent in parents) { parent.join(); } # warning: while joining 'parent'
    }
}

channels() {
    var bounded = Channel<int>(1);
    var unbounded = Channel<int>();
    var replies = Channel<int>();
    var early = Channel<int>();
    Thread.spawn(() => { for (var n in bounded) { touch(); } });
    Thread.spawn(() => { for (var n in unbounded) { touch(); } });
    Thread.spawn(() => { early.send(1); touch(); replies.send(1); });
    with (state.lock()) {
        bounded.send(1); # warning: 'state' is held while sending on 'bounded', and the thread that would end the wait needs it
        bounded.try_send(1);
        unbounded.send(1);
        early.receive();
        replies.receive_for(10);
        for (var reply in replies) {} # warning: while receiving from 'replies'
    }
}

const changed = other.condition();

conditions() {
    Thread.spawn(() => {
        touch();
        with (other.lock()) { changed.notify_all(); }
    });
    with (other.lock()) { changed.wait(); }
    with (state.lock()) {
        with (other.lock()) { changed.wait(); } # warning: 'state' is held while waiting on 'changed'
    }
}

latches() {
    var done = async.Latch(1);
    var own = async.Semaphore(1);
    Thread.spawn(() => { touch(); done.count_down(); });
    with (state.lock()) {
        done.wait(); # warning: while waiting on 'done'
        own.acquire();
        own.release();
    }
}

main() {
    joins();
    channels();
    conditions();
    latches();
}
