# Threads take turns in a ring; one thread alone never waits.
# Arguments: threads, and turns for each.
import async;

struct Ring { var turn: long; }

const ring = async.Mutex<Ring>(Ring());
const moved = ring.condition();

play(seat: int, count: int, rounds: int) {
    var mine: long = seat;
    for (var round in 0..rounds) {
        with (var r = ring.lock()) {
            while (r.turn != mine) { moved.wait(); }
            r.turn++;
            moved.notify_all();
        }
        mine += count;
    }
}

start(seat: int, count: int, rounds: int): async.Thread {
    return async.Thread.spawn(() => { play(seat, count, rounds); });
}

main(args: String[]): int {
    var count = int.parse(args[1]).value();
    var threads = Array<async.Thread>();
    for (var seat in 0..count) { threads.append(start(seat, count, int.parse(args[2]).value())); }
    for (var thread in threads) { thread.join(); }
    with (var r = ring.lock()) { print(r.turn); }
    return 0;
}
