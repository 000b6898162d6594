# An update can go before an earlier store that it has not seen.
# clock: idle
# outcomes: 0, 1
import async;

const x = async.Atomic<int>(0);

main() {
    var other = async.Thread.spawn(() => { x.store(1); });
    async.Thread.sleep(10);
    print(x.exchange(2));
    other.join();
}
