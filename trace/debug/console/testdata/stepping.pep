import async;

struct Counter {
    var total: int;
    add(n: int): int {
        total += n;
        return total;
    }
}

sum(n: int): int {
    if (n == 0) {
        return 0;
    }
    var rest = sum(n - 1);
    return rest + n;
}

main(): int {
    var counter = Counter();
    for (var i in 0..8) {
        counter.add(i);
    }
    print(counter.total);
    var helper = async.Thread.spawn(() => {
        print("helper");
        print(sum(2));
    });
    helper.join();
    return 3;
}

#> thread 1 main in main at stepping.pep:20
#>     20 |     var counter = Counter();
#> (pepcheck) help goto
#> goto STEP                    go to just before a step; 0 is the start, and 'end' the end
#> (pepcheck) break stepping.pep:6 if n == 6 || total == 3
#> breakpoint 1 at stepping.pep:6 if n == 6 || total == 3
#> (pepcheck) break 18
#> breakpoint 2 at stepping.pep:20
#> (pepcheck) break 99
#> error: stepping.pep has no code that runs at or after line 99
#> (pepcheck) break absent.pep:1
#> error: the program has no file absent.pep
#> (pepcheck) break 6 if (
#> error: cannot read '(': expected an expression
#> (pepcheck) break
#> breakpoint 1 at stepping.pep:6 if n == 6 || total == 3
#> breakpoint 2 at stepping.pep:20
#> (pepcheck) continue
#> breakpoint 1
#> thread 1 main in Counter.add at stepping.pep:6
#>      6 |         total += n;
#> (pepcheck) continue
#> breakpoint 1
#> thread 1 main in Counter.add at stepping.pep:6
#>      6 |         total += n;
#> (pepcheck) locals
#> this = Counter(total: 15)
#> n = 6
#> (pepcheck) step
#> thread 1 main in Counter.add at stepping.pep:7
#>      7 |         return total;
#> (pepcheck) out
#> thread 1 main in main at stepping.pep:21
#>     21 |     for (var i in 0..8) {
#> (pepcheck) reverse-continue
#> breakpoint 1
#> thread 1 main in Counter.add at stepping.pep:6
#>      6 |         total += n;
#> (pepcheck) stack
#> >  0 Counter.add at stepping.pep:6
#>    1 main at stepping.pep:22
#> (pepcheck) print n * 2 + this.total
#> 27
#> (pepcheck) reverse-continue
#> breakpoint 1
#> thread 1 main in Counter.add at stepping.pep:6
#>      6 |         total += n;
#> (pepcheck) print n
#> 3
#> (pepcheck) clear 1
#> (pepcheck) reverse-continue
#> breakpoint 2
#> thread 1 main in main at stepping.pep:20
#>     20 |     var counter = Counter();
#> (pepcheck) clear
#> (pepcheck) break 27
#> breakpoint 3 at stepping.pep:27
#> (pepcheck) continue
#> | 28
#> | helper
#> breakpoint 3
#> thread 2 helper in closure at stepping.pep:27
#>     27 |         print(sum(2));
#> (pepcheck) step
#> thread 2 helper in sum at stepping.pep:12
#>     12 |     if (n == 0) {
#> (pepcheck) next
#> thread 2 helper in sum at stepping.pep:15
#>     15 |     var rest = sum(n - 1);
#> (pepcheck) next
#> thread 2 helper in sum at stepping.pep:16
#>     16 |     return rest + n;
#> (pepcheck) step
#> | 3
#> thread 2 helper in closure at stepping.pep:28
#>     28 |     });
#> (pepcheck) stack
#> >  0 closure at stepping.pep:28
#> (pepcheck) next
#> before step 6 of 7: main: helper.join()
#> thread 1 main in main at stepping.pep:29
#>     29 |     helper.join();
#> (pepcheck) next
#> thread 1 main in main at stepping.pep:30
#>     30 |     return 3;
#> (pepcheck) previous
#> breakpoint 3
#> thread 2 helper in closure at stepping.pep:27
#>     27 |         print(sum(2));
#> (pepcheck) out
#> | 3
#> before step 6 of 7: main: helper.join()
#> thread 1 main in main at stepping.pep:29
#>     29 |     helper.join();
#> (pepcheck) next
#> thread 1 main in main at stepping.pep:30
#>     30 |     return 3;
#> (pepcheck) next
#> the program ends here, with exit status 3
#> thread 1 main
#> (pepcheck) next
#> the program ends here, with exit status 3
#> thread 1 main
#> (pepcheck) continue
#> the program ends here, with exit status 3
#> thread 1 main
#> (pepcheck) continue
#> the program ends here, with exit status 3
#> thread 1 main
#> (pepcheck) break 22 if missing
#> breakpoint 4 at stepping.pep:22 if missing
#> (pepcheck) goto 0
#> thread 1 main in main at stepping.pep:20
#>     20 |     var counter = Counter();
#> (pepcheck) continue
#> breakpoint 4
#> the condition of breakpoint 4 has no value: there is no variable 'missing' here
#> thread 1 main in main at stepping.pep:22
#>     22 |         counter.add(i);
#> (pepcheck) dance
#> error: there is no command 'dance'; 'help' lists them
#> (pepcheck) next 3
#> error: 'next' takes no argument
#> (pepcheck) print
#> error: usage: print EXPR
