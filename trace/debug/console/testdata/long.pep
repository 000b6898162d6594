# Long computations, from the first line on, with steps and another thread between them.
import async;
sum(n: int): long {
    var s: long = 0;
    for (var i in 0..n) { s += i; }
    return s;
}
main() {
    var first = sum(3000000);
    print(first);
    var t = async.Thread.spawn(() => {
        var second = sum(7000000);
        print(second);
    });
    t.join();
    assert(first == 0, "late");
}
#> thread 1 main in main at long.pep:9
#>      9 |     var first = sum(3000000);
#> (pepcheck) locks
#> no thread holds a lock or waits
#> (pepcheck) next
#> thread 1 main in main at long.pep:10
#>     10 |     print(first);
#> (pepcheck) print first
#> 4499998500000
#> (pepcheck) break 13
#> breakpoint 1 at long.pep:13
#> (pepcheck) continue
#> | 4499998500000
#> breakpoint 1
#> thread 2 t in closure at long.pep:13
#>     13 |         print(second);
#> (pepcheck) locals
#> second = 24499996500000
#> (pepcheck) continue
#> | 24499996500000
#> assertion failed: late
#> thread 1 main in main at long.pep:16
#>     16 |     assert(first == 0, "late");
#> (pepcheck) steps
#>      1  long.pep:10  main: print("4499998500000")
#>      2  long.pep:11  main: spawn t
#>      3  long.pep:13  t: print("24499996500000")
#>      4  long.pep:13  t: finish
#>      5  long.pep:15  main: t.join()
#> >    6  long.pep:16  main: fail
#> (pepcheck) back
#> before step 5 of 6: main: t.join()
#> thread 1 main in main at long.pep:15
#>     15 |     t.join();
