# Every form of atomic: narrow and wide numbers, floats, references with and without a count.
import async;

[Shared]
struct Plain {
    const number: int;
    construct(number: int) { this.number = number; }
}

const drops = async.Atomic<int>(0);

[Shared]
struct Tracked {
    const number: int;
    construct(number: int) { this.number = number; }
    destruct { drops.fetch_add(1); }
}

const small = async.Atomic<byte>(250);
const signed = async.Atomic<int>(-3);
const bits = async.Atomic<ulong>(0);
const real = async.Atomic<double>(0.0);
const flag = async.Atomic<bool>(false);
const plain = async.Atomic<Plain>(Plain(0));
const tracked = async.Atomic<Tracked>(Tracked(0));

work(id: int) {
    small.fetch_add(5);
    signed.fetch_sub(2);
    bits.fetch_or(1 << id);
    bits.fetch_xor(256 << id);
    bits.fetch_and(65535);
    var seen = real.load();
    while (!real.compare_exchange(seen, seen + 0.5)) { seen = real.load(); }
    flag.store(true);
    var last = plain.load();
    while (!plain.compare_exchange(last, Plain(last.number + 1))) { last = plain.load(); }
    assert(tracked.exchange(Tracked(id)).number <= 2, "a value that was stored");
    assert(tracked.load().number >= 1, "no older than this thread's own");
    tracked.store(Tracked(id));
}

main(): int {
    var other = async.Thread.spawn(() => { work(1); });
    work(2);
    other.join();
    assert(small.load() == 4 && small.compare_exchange(4, 9), "a byte wraps");
    assert(signed.exchange(0) == -7, "a negative int");
    assert(bits.load() == 1542 && real.load() == 1.0 && flag.load(), "bits, a float and a flag");
    assert(plain.load().number == 2, "both increments");
    assert(drops.load() == 4, "all but the newest are destroyed");
    return 0;
}
