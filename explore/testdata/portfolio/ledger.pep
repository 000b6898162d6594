# Correct, and too large to prove: the check depends on the order of the latest entries.
import async;

const ROUNDS = 4;

struct Ledger {
    var latest: Deque<int> = Deque<int>();
}

const ledger = async.Mutex<Ledger>(Ledger());

main(): int {
    var clerks = Array<async.Thread>();
    for (var clerk in 0..5) {
        clerks.append(async.Thread.spawn(() => {
            for (var round in 0..ROUNDS) {
                with (var l = ledger.lock()) {
                    l.latest.push_back(clerk * ROUNDS + round);
                    if (l.latest.count > 12) { assert(l.latest.pop_front() != l.latest.front(), "an entry is there twice"); }
                }
            }
        }));
    }
    for (var clerk in clerks) { clerk.join(); }
    return 0;
}
