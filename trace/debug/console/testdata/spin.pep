# expect: livelock
import async;

const done = async.Atomic<bool>(false);

main(): int {
    var idler = async.Thread.spawn(() => {
        var stuck = 1;
        while (stuck == 1) {}
    });
    idler.join();
    return 0;
}

#> thread 1 main in module variables at spin.pep:4
#>      4 | const done = async.Atomic<bool>(false);
#> (pepcheck) continue
#> livelock: idler loops for ever, and the program can never end
#> thread 2 idler in closure at spin.pep:9
#>      9 |         while (stuck == 1) {}
#> (pepcheck) threads
#>    1 main   waits in idler.join() at spin.pep:11
#> >  2 idler  can go on in closure at spin.pep:9
#> (pepcheck) locals
#> stuck = 1
