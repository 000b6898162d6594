# bugs: assertion
# outcomes: done
# Two ways lead main to the last load. Only the longer, which is found last, has not acquired
# the write. The keeper could read the old one, so both keep it. The last loop keeps the load beyond
# a look for livelock from where the ways meet.
import async;

const x = async.Atomic<int>(0);
const y = async.Atomic<int>(0);
const done = async.Channel<int>();
const signpost = async.Channel<int>();

main() {
    var keeper = async.Thread.spawn(() => { done.receive(); });
    var guide = async.Thread.spawn(() => { signpost.send(1); });
    var writer = async.Thread.spawn(() => { x.store(1); y.store(1); });
    while (y.compare_exchange(0, 0)) {}
    if (signpost.try_receive().is_ok()) {
        y.load();
    } else {
        signpost.receive();
        for (var i in 0..6) { signpost.is_closed(); }
    }
    for (var i in 0..12) { done.is_closed(); }
    assert(x.load() == 1, "stale");
    done.close();
    keeper.join();
    guide.join();
    writer.join();
    print("done");
}
