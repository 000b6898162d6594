# Very many small states.
import async;

const turn = async.Atomic<int>(0);

work(by: int) {
    for (var i in 0..200) { turn.fetch_add(turn.load() % 2 + by); }
}

main() {
    var threads = Array<async.Thread>();
    for (var id in 0..5) { threads.append(async.Thread.spawn(() => { work(id); })); }
    for (var thread in threads) { thread.join(); }
}
