# Atomic, Thread and ThreadLocal.
import async;
import [Atomic, Thread, ThreadLocal] from async;

struct Noisy {
    var name: String;
    construct(this.name = "") {}
    destruct { print($"drop {name}"); }
}

[Shared]
struct Limit {
    const most: int;
    construct(this.most = 0) {}
    destruct { print($"drop limit {most}"); }
}

const depth = ThreadLocal<int>();
const scratch = ThreadLocal<Noisy>();

atomics() {
    var n = Atomic<byte>(250);
    print($"{n.fetch_add(10)} {n.fetch_sub(1)} {n.fetch_or(12)} {n.fetch_and(6)} {n.fetch_xor(3)} {n.exchange(9)}"); # out: 250 4 3 15 6 5
    print($"{n.compare_exchange(8, 1)} {n.compare_exchange(9, 2)} {n.load()} {n.is_lock_free()}"); # out: false true 2 true
    var limit = Atomic<Limit>();
    limit.store(Limit(1));
    limit.store(Limit(2)); # out: drop limit 1
    limit.compare_exchange(limit.load(), Limit(3)); # out: drop limit 2
    print(limit.load().most); # out: 3
} # out: drop limit 3

captures() {
    var limit = Limit(4);
    Thread.spawn(() => { print(limit.most); }).join(); # out: 4
} # out: drop limit 4

main(): int {
    atomics();
    captures();
    depth.set(5);
    var worker = Thread.spawn(() => {
        print($"{Thread.current().name()} {depth.is_set()} {depth.get()}"); # out: worker false 0
        scratch.set(Noisy("first"));
        scratch.set(Noisy("second")); # out: drop first
        with (var value = scratch.enter()) { print(value.name); } # out: second
        Thread.sleep(0);
        Thread.sleep(1);
    }, "worker"); # out: drop second
    var joinable = worker.is_joinable();
    worker.join();
    var me = Thread.current();
    print($"{joinable} {worker.is_joinable()} {worker.is_finished()} {worker.id() != me.id()}"); # out: true false true true
    print($"{me.name()} {me.is_joinable()} {me.is_finished()} {me === Thread.current()}"); # out: main false false true
    with (var value = scratch.enter()) { print(value.name); } else { print(depth.get()); } # out: 5
    depth.clear();
    depth.clear();
    print($"{depth.is_set()} {async.logical_cpus() >= async.physical_cpus()}"); # out: false true
    return 0;
}
