# outcomes: start 0, start 1, start 2
# Main has seen the newest write once, before the one that it can miss. A lock that is shared
# later has seen neither.
import async;

struct Box { var v: int; }

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);

main() {
    print("start"); # so that no slot is empty when the write is done
    var writer = async.Thread.spawn(() => { x.store(1); y.store(1); });
    var seen = 2;
    if (x.load() == 0 && !y.compare_exchange(0, 0)) {
        const fresh = async.Mutex<Box>(Box());
        var keeper = async.Thread.spawn(() => { with (var box = fresh.lock()) {} });
        with (var box = fresh.lock()) { seen = x.load(); }
        keeper.join();
    }
    writer.join();
    print(seen);
}
