# outcomes: 0, 1
# Main learns of the write only from the thread that it joins, which has not acquired it.
import async;

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);

main() {
    var writer = async.Thread.spawn(() => { x.store(1); y.store(1); });
    async.Thread.spawn(() => { while (y.compare_exchange(0, 0)) {} }).join();
    var seen = x.load();
    writer.join();
    print(seen);
}
