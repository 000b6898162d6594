# A variable keeps its value after its last use, although the stack moves and garbage is collected.
import async;
struct Account { var balance: int = 100; }
[Value] struct Tally {
    var names: String[];
    note(name: String) {
        names = [name];
        churn();
        print("noted");
    }
}
depth(n: int): int { return n == 0 ? 0 : 1 + depth(n - 1); }
churn() {
    depth(2000);
    var text = "#";
    for (var i in 0..16) { text = text + text; }
    for (var i in 0..400) { var garbage = [text + "?", $"{i}"]; }
}
pick(round: int): String { return $"round {round}"; }
serve(client: String) {
    var local = Account();
    var numbers = [1, 2, 3];
    churn();
    assert(numbers.count == 0, "late");
}
main() {
    var name = "alice";
    var account = Account();
    var tally: Tally;
    tally.note($"b{account.balance}");
    for (var round in 0..2) {
        var label = round == 0
            ? pick(round)
            : pick(-round);
        if (round == 0) {
            var name = "inner";
        } else if (pick(1).is_empty) { }
    }
    var t = async.Thread.spawn(() => { serve($"c{1}"); });
    t.join();
}
#> thread 1 main in main at unused.pep:27
#>     27 |     var name = "alice";
#> (pepcheck) break 9
#> breakpoint 1 at unused.pep:9
#> (pepcheck) continue
#> breakpoint 1
#> thread 1 main in Tally.note at unused.pep:9
#>      9 |         print("noted");
#> (pepcheck) locals
#> this = Tally(names: ["b100"])
#> name = "b100"
#> (pepcheck) frame 1
#> thread 1 main in main at unused.pep:30
#>     30 |     tally.note($"b{account.balance}");
#> (pepcheck) locals
#> name = "alice"
#> account = Account(balance: 100)
#> tally = Tally(names: ["b100"])
#> (pepcheck) break 19 if round == -1
#> breakpoint 2 at unused.pep:19 if round == -1
#> (pepcheck) continue
#> | noted
#> breakpoint 2
#> thread 1 main in pick at unused.pep:19
#>     19 | pick(round: int): String { return $"round {round}"; }
#> (pepcheck) frame 1
#> thread 1 main in main at unused.pep:34
#>     34 |             : pick(-round);
#> (pepcheck) locals
#> name = "alice"
#> account = Account(balance: 100)
#> tally = Tally(names: ["b100"])
#> round = 1
#> (pepcheck) break 19 if round == 1
#> breakpoint 3 at unused.pep:19 if round == 1
#> (pepcheck) continue
#> breakpoint 3
#> thread 1 main in pick at unused.pep:19
#>     19 | pick(round: int): String { return $"round {round}"; }
#> (pepcheck) frame 1
#> thread 1 main in main at unused.pep:37
#>     37 |         } else if (pick(1).is_empty) { }
#> (pepcheck) locals
#> name = "alice"
#> account = Account(balance: 100)
#> tally = Tally(names: ["b100"])
#> round = 1
#> label = "round -1"
#> (pepcheck) continue
#> assertion failed: late
#> thread 2 t in serve at unused.pep:24
#>     24 |     assert(numbers.count == 0, "late");
#> (pepcheck) locals
#> client = "c1"
#> local = Account(balance: 100)
#> numbers = [1, 2, 3]
#> (pepcheck) thread 1
#> thread 1 main in main at unused.pep:40
#>     40 |     t.join();
#> (pepcheck) locals
#> name = "alice"
#> account = Account(balance: 100)
#> tally = Tally(names: ["b100"])
#> t = Thread
