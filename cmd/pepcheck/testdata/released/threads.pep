# expect: deadlock
# Each transfer locks the account it takes from, then the one it pays into.
# Two transfers in opposite directions can each get their first lock.
import async;

struct Account {
    var balance: int;
    construct(this.balance = 0) {}
}

const checking = async.Mutex<Account>(Account(100));
const savings = async.Mutex<Account>(Account(100));

transfer(source: async.Mutex<Account>, target: async.Mutex<Account>, amount: int) {
    with (var s = source.lock()) {
        with (var t = target.lock()) {
            s.balance = s.balance - amount;
            t.balance = t.balance + amount;
        }
    }
}

deposit() { transfer(checking, savings, 10); }
withdraw() { transfer(savings, checking, 25); }

main(): int {
    var first = async.Thread.spawn(deposit);
    var second = async.Thread.spawn(withdraw);
    first.join();
    second.join();
    return 0;
}
