# A tail can let go of the last reference to a shared object.
# memory: sc
# outcomes: done
import async;

const x = async.Atomic<int>(0);

main() {
    var other = async.Thread.spawn(() => { x.exchange(2); });
    for (var i in 0..2) {
        var own = async.Atomic<int>(0);
        async.Thread.spawn(() => { own.exchange(1); }).join();
        x.exchange(1);
        if (i == 5) { own.exchange(2); }
    }
    x.exchange(3);
    other.join();
    print("done");
}
