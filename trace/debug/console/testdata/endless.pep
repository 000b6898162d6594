# The prompt comes before an endless computation, which can then be stepped through.
main() {
    var n: ulong = 0;
    print("go");
    while (true) {
        n = n.wrapping_add(1);
    }
}
#> thread 1 main in main at endless.pep:3
#>      3 |     var n: ulong = 0;
#> (pepcheck) threads
#> >  1 main  runs in main at endless.pep:3
#> (pepcheck) break 6 if n == 3
#> breakpoint 1 at endless.pep:6 if n == 3
#> (pepcheck) continue
#> | go
#> breakpoint 1
#> thread 1 main in main at endless.pep:6
#>      6 |         n = n.wrapping_add(1);
#> (pepcheck) threads
#> >  1 main  runs in main at endless.pep:6
#> (pepcheck) next
#> thread 1 main in main at endless.pep:6
#>      6 |         n = n.wrapping_add(1);
#> (pepcheck) print n
#> 4
#> (pepcheck) previous
#> breakpoint 1
#> thread 1 main in main at endless.pep:6
#>      6 |         n = n.wrapping_add(1);
#> (pepcheck) print n
#> 3
#> (pepcheck) goto 0
#> thread 1 main in main at endless.pep:3
#>      3 |     var n: ulong = 0;
