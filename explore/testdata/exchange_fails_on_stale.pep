# A compare_exchange that succeeds in every interleaving can still fail on an old value.
# clock: idle
# outcomes: false, true
import async;

const x = async.Atomic<int>(0);

main() {
    var other = async.Thread.spawn(() => { x.exchange(1); });
    async.Thread.sleep(10);
    print(x.compare_exchange(1, 2));
    other.join();
}
