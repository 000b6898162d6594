import async;
const ch = async.Channel<Job>();
const tick = async.Atomic<int>(0);
[Shared] struct Job {
    const size: int;
    construct() {
        var own = async.RwLock<Job>(this);
        with (var j = own.read()) { tick.load(); }
        ch.send(this);
        var s = 0;
        for (var i in 0..3) { s = (s + i) % 7; }
        size = s < 7 ? 5 : 6;
    }
}
main(): int {
    var t = async.Thread.spawn(() => { tick.store(1); assert(ch.receive().value().size == 5, "not yet assigned"); });
    Job();
    t.join();
    return 0;
}
