# outcomes: 0, 1, 2
# Main loads the counter between the two updates, so they are no single step.
import async;

const count = async.Atomic<int>(0);

main() {
    var worker = async.Thread.spawn(() => { count.fetch_add(1); count.fetch_add(1); });
    print(count.load());
    worker.join();
}
