# Two cycles: one of mutexes, and one through a RwLock and a join.
import async;

struct Account { var balance: int; }
[Shared]
struct Rates { const percent: int = 3; }

const checking = async.Mutex<Account>(Account());
const savings = async.Mutex<Account>(Account());
const rates = async.RwLock<Rates>(Rates());
const both = async.Barrier(2);

transfer(source: async.Mutex<Account>, target: async.Mutex<Account>) {
    with (var from = source.lock()) { # at first
        both.wait();
        with (var to = target.lock()) { to.balance += from.balance; } # at second
    }
}

main(): int {
    async.Thread.spawn(() => { transfer(checking, savings); }, "deposit");
    async.Thread.spawn(() => { transfer(savings, checking); }, "withdraw");
    with (var current = rates.read()) {
        async.Thread.spawn(() => { rates.replace(Rates()); }, "update").join();
    }
    return 0;
}
