# expect: assertion
# The failure comes after more steps than the first runs are allowed.
import async;

const count = async.Atomic<int>(0);

add() {
    for (var i in 0..5000) { count.fetch_add(1); }
}

main(): int {
    var other = async.Thread.spawn(add);
    add();
    other.join();
    assert(count.load() < 10000, "there is room for one more");
    return 0;
}
