import async;
import [Mutex] from async;

struct S {}

[Shared]
struct Account {
    const funds: Mutex<S>;
    const history: Mutex<S>;
    construct() {
        funds = Mutex<S>(S());
        history = Mutex<S>(S());
    }
    deposit() { with (funds.lock()) {} } # warning: 'funds' is locked while 'funds' is held # note: still held in main -> Account.pay -> Account.deposit
    pay(other: Account) { with (funds.lock()) { other.deposit(); } }
    record() { with (funds.lock()) { with (history.lock()) {} } }
}

swap(x: Mutex<S>, y: Mutex<S>) {
    with (x.lock()) {
        with (y.lock()) {} # warning: 'y' is locked while 'x' is held; both are of type 'Mutex<S>'
    }
}

neighbours(forks: Mutex<S>[], n: int) {
    with (forks[n].lock()) {
        with (forks[n + 1].lock()) {} # warning: 'forks[n + 1]' is locked while 'forks[n]' is held
    }
}

const table = Mutex<S>(S());

behind_a_gate(x: Mutex<S>, y: Mutex<S>) {
    with (table.lock()) { with (x.lock()) { with (y.lock()) {} } }
}

sorted(low: Mutex<S>, high: Mutex<S>) {
    with (low.lock()) {
        with (high.lock()) {} # pepcheck: ignore lock-same-type
    }
}

main() {
    var first = Account();
    var second = Account();
    first.pay(second);
    first.record();
    swap(first.funds, second.funds);
    swap(second.funds, first.funds);
    var forks = Array<Mutex<S>>();
    for (var n in 0..3) { forks.append(Mutex<S>(S())); }
    neighbours(forks, 0);
    behind_a_gate(forks[0], forks[1]);
    sorted(forks[0], forks[1]);
}
