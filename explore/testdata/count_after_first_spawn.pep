# What main does after its first spawn is no longer done alone, even in the same step.
# memory: sc
# outcomes: 1, 2
import async;

const x = async.Atomic<int>(0);

main() {
    x.fetch_add(1);
    var other = async.Thread.spawn(() => { print(x.load()); });
    x.fetch_add(1);
    other.join();
}
