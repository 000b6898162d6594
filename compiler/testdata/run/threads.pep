# Destructors of values that pass through threads and the kernel's objects.
import async;

struct Loud {
    var name: String;

    construct(this.name = "") {}
    destruct { print("~" + name); }
}

[Shared]
struct Badge {
    const id: int;

    construct(this.id = 0) {}
    destruct { print($"~badge{id}"); }
}

const local = async.ThreadLocal<Loud>();
const never_released = Badge(99);

channels() {
    var channel = async.Channel<Loud>();
    channel.send(Loud("first"));
    channel.send(Loud("second"));
    channel.send(Loud("third"));
    async.Thread.spawn(() => { print(channel.receive().value().name); }).join(); # out: first # out: ~first
    channel.close();
    channel.send(Loud("refused"));  # out: ~refused
}                                   # out: ~second # out: ~third

locks() {
    var mutex = async.Mutex<Loud>(Loud("guarded"));
    for (var i in 0..2) {
        with (var loud = mutex.lock()) {
            if (i == 0) { continue; }
            break;
        }
    }
    print(mutex.is_held());         # out: false
    mutex.replace(Loud("replaced")); # out: ~guarded
}                                   # out: ~replaced

atomics() {
    var slot = async.Atomic<Badge>(Badge(1));
    slot.store(Badge(2));           # out: ~badge1
    slot.compare_exchange(never_released, Badge(3)); # out: ~badge3
    slot.compare_exchange(slot.load(), Badge(4));    # out: ~badge2
    print(slot.exchange(Badge(5)).id); # out: 4 # out: ~badge4
}                                   # out: ~badge5

guarded_actions() {
    var badges = async.Channel<Badge>(1);
    var louds = async.Channel<Loud>();
    var select = async.Select<int>();
    select.send(badges, Badge(7), () => 0);
    select.receive(badges, (badge) => badge.id);
    select.receive(louds, (loud) => loud.name.size);
    print(select.wait().value());   # out: 0
    print(select.wait().value());   # out: ~badge7 # out: 7
    var sender = async.Thread.spawn(() => { louds.send(Loud("late")); });
    print(select.wait().value());   # out: ~late # out: 4
    sender.join();

    var shelf = async.RwLock<Badge>(Badge(8));
    with (var badge = shelf.read()) { print(badge.id); } # out: 8
    shelf.replace(Badge(9));        # out: ~badge8
    var lazy = async.Lazy<Badge>(() => Badge(10));
    print(lazy.get().id + lazy.get().id); # out: 20
}                                   # out: ~badge10 # out: ~badge9

start(badge: Badge, returned: async.Latch): async.Thread {
    return async.Thread.spawn(() => { returned.wait(); local.set(Loud($"local{badge.id}")); });
}

main() {
    channels();
    locks();
    atomics();
    guarded_actions();
    var returned = async.Latch(1);  # until then, start has the badge too
    var thread = start(Badge(6), returned);
    returned.count_down();
    thread.join();                  # out: ~badge6 # out: ~local6
    print("joined");                # out: joined
}
