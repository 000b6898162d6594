import async;

struct Account {
    var balance: int;
    construct(this.balance = 0) {}
}

const checking = async.Mutex<Account>(Account(100));
const savings = async.Mutex<Account>(Account(100));

save(amount: int) {
    with (var source = checking.lock()) {
        with (var target = savings.lock()) {
            source.balance = source.balance - amount;
            target.balance = target.balance + amount;
        }
    }
}

spend(amount: int) {
    with (var source = savings.lock()) {
        with (var target = checking.lock()) {
            source.balance = source.balance - amount;
            target.balance = target.balance + amount;
        }
    }
}

main() {
    var saver = async.Thread.spawn(() => save(10));
    var spender = async.Thread.spawn(() => spend(25));
    saver.join();
    spender.join();
}
