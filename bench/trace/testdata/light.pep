# A few hundred waits a second, for ever, on locks and threads that keep being replaced.
import async;

struct Tally { var count: int; }

add(tally: async.Mutex<Tally>) {
    with (var t = tally.lock()) {
        async.Thread.sleep(2);
        t.count++;
    }
}

main(): int {
    while (true) {
        var tally = async.Mutex<Tally>(Tally());
        var other = async.Thread.spawn(() => { add(tally); });
        add(tally);
        other.join();
    }
}
