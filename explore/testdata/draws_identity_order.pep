# Locks taken in the order of identity hashes cannot deadlock, whichever order that is.
# outcomes: false, true
import async;

struct Funds { var n: int; }

[Shared]
struct Account {
    const funds: async.Mutex<Funds>;
    construct() { funds = async.Mutex<Funds>(Funds()); }
}

transfer(from: Account, to: Account) {
    var ordered = hash(from) < hash(to);
    with (var first = (ordered ? from : to).funds.lock()) {
        with (var second = (ordered ? to : from).funds.lock()) { second.n++; }
    }
}

main() {
    var (a, b) = (Account(), Account());
    var other = async.Thread.spawn(() => { transfer(a, b); });
    transfer(b, a);
    other.join();
    print(hash(a) < hash(b));
}
