# A head that has only counted is not yet the whole step.
# clock: idle
# memory: sc
# outcomes: 1
import async;

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);

work() {
    for (var i in 0..2) {
        async.Thread.sleep(1);
        x.fetch_add(1);
        y.exchange(i);
    }
}

main() {
    var other = async.Thread.spawn(work);
    work();
    other.join();
    print(y.load());
}
