# clock: idle
# bugs: 2
# Two states differ only in which twin has the earlier reading.
import async;
import os;

struct Times {
    var winner: os.Instant;
    var loser: os.Instant;
}

const met = async.Latch(2);
const done = async.Latch(2);
const taken = async.Atomic<bool>(false);
const times = async.Mutex<Times>(Times());

race() {
    var began = os.Instant.now();
    met.count_down();
    met.wait();
    var lost = taken.exchange(true);
    with (var t = times.lock()) {
        if (lost) { t.loser = began; } else { t.winner = began; }
    }
    done.count_down();
}

main() {
    for (var i in 0..2) { async.Thread.spawn(race); }
    done.wait();
    with (var t = times.lock()) {
        assert(t.winner < t.loser, "the first has won");
        assert(t.winner > t.loser, "the second has won");
    }
}
