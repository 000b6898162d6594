# A thread that ended unjoined has passed no view on, however long ago that was.
# clock: idle
# outcomes: 0, 1
import async;

const x = async.Atomic<int>(0);

main() {
    async.Thread.spawn(() => { x.exchange(1); });
    async.Thread.sleep(10);
    print(x.load());
}
