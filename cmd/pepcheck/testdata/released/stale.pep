import async;

const left = async.Atomic<bool>(false);
const right = async.Atomic<bool>(false);
const inside = async.Atomic<int>(0);

main() {
    var other = async.Thread.spawn(() => {
        right.store(true);
        if (!left.load()) { inside.fetch_add(1); }
    });
    left.store(true);
    if (!right.load()) { inside.fetch_add(1); }
    other.join();
    assert(inside.load() < 2, "both went in");
}
