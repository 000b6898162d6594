# Two threads can wait for each other while main goes on and returns.
import async;

struct Account { var balance: int; }

const first = async.Mutex<Account>(Account());
const second = async.Mutex<Account>(Account());

both(outer: async.Mutex<Account>, inner: async.Mutex<Account>) {
    with (var a = outer.lock()) {
        with (var b = inner.lock()) { b.balance += a.balance; }
    }
}

main(): int {
    async.Thread.spawn(() => { both(first, second); }, "forward");
    async.Thread.spawn(() => { both(second, first); }, "backward");
    for (var i in 0..4) {
        with (var a = first.try_lock()) { print(a === __null); }
    }
    return 7;
}
