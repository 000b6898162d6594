# clock: idle
# outcomes: 0 0, 0 1, 1 0, 1 1
# The second reader has the first one's slot, and none of its view.
import async;

const x = async.Atomic<int>(0);

main() {
    var writer = async.Thread.spawn(() => { x.store(1); });
    for (var i in 0..2) {
        async.Thread.sleep(10);
        async.Thread.spawn(() => { print(x.load()); });
    }
    async.Thread.sleep(10);
    writer.join();
}
