# expect: verified
# Every transfer locks checking before savings, whichever way the money goes.
import async;

struct Account {
    var balance: int;
    construct(this.balance = 0) {}
}

const checking = async.Mutex<Account>(Account(100));
const savings = async.Mutex<Account>(Account(100));

transfer_to_savings(amount: int) {
    with (var c = checking.lock()) {
        with (var s = savings.lock()) {
            c.balance = c.balance - amount;
            s.balance = s.balance + amount;
        }
    }
}

deposit() { transfer_to_savings(10); }
withdraw() { transfer_to_savings(-25); }

main(): int {
    var first = async.Thread.spawn(deposit);
    var second = async.Thread.spawn(withdraw);
    first.join();
    second.join();
    with (var s = savings.lock()) {
        assert(s.balance == 85, "both transfers arrived");
    }
    return 0;
}
