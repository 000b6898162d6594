# expect: panic
import async;

const divisor = async.Atomic<int>(1);

share(total: int): int {
    var parts = divisor.load();
    return total / parts;
}

main(): int {
    var worker = async.Thread.spawn(() => { print(share(12)); }, "sharer");
    divisor.store(0);
    worker.join();
    return 0;
}

#> thread 1 main in module variables at panic.pep:4
#>      4 | const divisor = async.Atomic<int>(1);
#> (pepcheck) continue
#> panic: division by zero
#> thread 2 sharer in share at panic.pep:8
#>      8 |     return total / parts;
#> (pepcheck) stack
#> >  0 share at panic.pep:8
#>    1 closure at panic.pep:12
#> (pepcheck) locals
#> total = 12
#> parts = 0
#> (pepcheck) next
#> panic: division by zero
#> thread 2 sharer in share at panic.pep:8
#>      8 |     return total / parts;
#> (pepcheck) previous
#> thread 2 sharer in share at panic.pep:8
#>      8 |     return total / parts;
#> (pepcheck) previous
#> thread 2 sharer in share at panic.pep:7
#>      7 |     var parts = divisor.load();
#> (pepcheck) locals
#> total = 12
#> (pepcheck) back
#> before step 1 of 4: main: spawn sharer
#> thread 1 main in main at panic.pep:12
#>     12 |     var worker = async.Thread.spawn(() => { print(share(12)); }, "sharer");
#> (pepcheck) goto 2
#> before step 2 of 4: main: divisor.store(0)
#> thread 1 main in main at panic.pep:13
#>     13 |     divisor.store(0);
#> (pepcheck) switch sharer
#> before step 2 of 7: sharer: divisor.load() -> 1
#> thread 2 sharer in share at panic.pep:7
#>      7 |     var parts = divisor.load();
#> (pepcheck) continue
#> | 12
#> the program ends here, with exit status 0
#> thread 1 main
