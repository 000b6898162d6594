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

#> thread 1 main in module variables at deadlock.pep:11
#>     11 | const checking = async.Mutex<Account>(Account(100));
#> (pepcheck) continue
#> deadlock: first and second wait for each other
#> thread 2 first in transfer at deadlock.pep:16
#>     16 |         with (var t = target.lock()) {
#> (pepcheck) threads
#>    1 main    can go on in main at deadlock.pep:29
#> >  2 first   waits in savings.lock() at deadlock.pep:16 for second
#>    3 second  waits in checking.lock() at deadlock.pep:16 for first
#> (pepcheck) locks
#> first holds checking since deadlock.pep:15
#> first waits in savings.lock() at deadlock.pep:16 for second
#> second holds savings since deadlock.pep:15
#> second waits in checking.lock() at deadlock.pep:16 for first
#> cycle: first -> second -> first
#> (pepcheck) stack all
#> thread 1 main
#>    0 main at deadlock.pep:29
#> thread 2 first
#> >  0 transfer at deadlock.pep:16
#>    1 deposit at deadlock.pep:23
#> thread 3 second
#>    0 transfer at deadlock.pep:16
#>    1 withdraw at deadlock.pep:24
#> (pepcheck) locals
#> source = Mutex(Account(balance: 100))
#> target = Mutex(Account(balance: 100))
#> amount = 10
#> s = Account(balance: 100)
#> (pepcheck) thread second
#> thread 3 second in transfer at deadlock.pep:16
#>     16 |         with (var t = target.lock()) {
#> (pepcheck) list
#>     11 | const checking = async.Mutex<Account>(Account(100));
#>     12 | const savings = async.Mutex<Account>(Account(100));
#>     13 |
#>     14 | transfer(source: async.Mutex<Account>, target: async.Mutex<Account>, amount: int) {
#>     15 |     with (var s = source.lock()) {
#> >   16 |         with (var t = target.lock()) {
#>     17 |             s.balance = s.balance - amount;
#>     18 |             t.balance = t.balance + amount;
#>     19 |         }
#>     20 |     }
#>     21 | }
#> (pepcheck) print source.balance
#> 100
#> (pepcheck) frame 1
#> thread 3 second in withdraw at deadlock.pep:24
#>     24 | withdraw() { transfer(savings, checking, 25); }
#> (pepcheck) switch first
#> error: first cannot go next: it waits in savings.lock() at deadlock.pep:16 for second
#> (pepcheck) steps
#>      1  deadlock.pep:27  main: spawn first
#>      2  deadlock.pep:28  main: spawn second
#>      3  deadlock.pep:15  first: checking.lock()
#>      4  deadlock.pep:15  second: savings.lock()
#> (pepcheck) back
#> before step 4 of 4: second: savings.lock()
#> thread 3 second in transfer at deadlock.pep:15
#>     15 |     with (var s = source.lock()) {
#> (pepcheck) locks
#> first holds checking since deadlock.pep:15
#> (pepcheck) switch first
#> before step 4 of 15: first: savings.lock()
#> thread 2 first in transfer at deadlock.pep:16
#>     16 |         with (var t = target.lock()) {
#> (pepcheck) next
#> thread 2 first in transfer at deadlock.pep:17
#>     17 |             s.balance = s.balance - amount;
#> (pepcheck) next
#> thread 2 first in transfer at deadlock.pep:18
#>     18 |             t.balance = t.balance + amount;
#> (pepcheck) print savings
#> Mutex(Account(balance: 100))
#> (pepcheck) continue
#> the program ends here, with exit status 0
#> thread 1 main
#> (pepcheck) goto 3
#> before step 3 of 15: first: checking.lock()
#> thread 2 first in transfer at deadlock.pep:15
#>     15 |     with (var s = source.lock()) {
#> (pepcheck) goto end
#> the program ends here, with exit status 0
#> thread 1 main
#> (pepcheck) goto 99
#> error: there is no step 99: the run has 15
#> (pepcheck) thread 9
#> error: there is no thread 9 now
#> (pepcheck) quit
