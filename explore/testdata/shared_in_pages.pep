# bugs: livelock
# outcomes: 2
# In the end only a long buffer refers to the atomic. The spin reads another, and must
# come back to the same state each time.
import async;

const gift = async.Channel<async.Atomic<int>>();

main() {
    var flags = Array<async.Atomic<int>>();
    var table = Array<int>();
    for (var i in 0..300) { table.append(i); }
    flags.resize(5, async.Atomic<int>(0));
    var setter = async.Thread.spawn(() => { gift.receive().value().store(1); });
    gift.send(flags[3]);
    flags[3].fetch_add(1);
    setter.join();
    gift.close();
    while (flags[3].load() == table[1]) {}
    print(flags[3].load());
}
