# A retry loop is not one step where its load can be stale.
# bugs: assertion
# outcomes: 1498, 1509, 1619, 1630, 2961, 4281, 5612, 6954
import async;
see(r: long, value: long): long {
    return (r * 11 + value + 1) % 100003;
}
const x0 = async.Atomic<int>(0);
const x1 = async.Atomic<int>(0);
work0() {
    var r: long = 0;
    while (true) {
        var old = x0.load();
        if (x1.compare_exchange(old, old + 1)) {
            break;
        }
    }
    while (true) {
        var old = x0.load();
        if (x0.compare_exchange(old, old + 1)) {
            break;
        }
        x1.fetch_or(1);
    }
}
main(): int {
    var r: long = 0;
    var threads = Array<async.Thread>();
    threads.append(async.Thread.spawn(work0));
    threads.append(async.Thread.spawn(() => {
        var r: long = 0;
        r = see(r, (x1.load()) as long);
        r = see(r, (x0.load()) as long);
        {
            var old = x0.load();
            while (!x0.compare_exchange(old, old * 2 + 2)) {
                old = x0.load();
            }
            r = see(r, (old) as long);
        }
        assert(r % 5 != 3, "saw");
    }));
    r = see(r, (x0.load()) as long);
    r = see(r, (x1.load()) as long);
    for (var thread in threads) {
        thread.join();
    }
    r = see(r, (x0.load()) as long);
    r = see(r, (x1.load()) as long);
    print(r);
    return 0;
}
