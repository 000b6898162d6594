# expect: deadlock
import async;

struct Box { var n: int; }

const left = async.Mutex<Box>(Box());
const right = async.Mutex<Box>(Box());

cross(outer: async.Mutex<Box>, inner: async.Mutex<Box>, mark: int) {
    with (var o = outer.lock()) {
        o.n = mark;
        async.yield_now();
        with (inner.lock()) {}
    }
}

main(): int {
    async.run(() => {
        var quick = async.Task<int>.spawn_local((): int => {
            return 7;
        });
        quick.join();
        var a = async.Task<void>.spawn_local(() => { cross(left, right, 1); });
        var b = async.Task<void>.spawn_local(() => { cross(right, left, 2); });
        a.join();
        b.join();
    });
    return 0;
}

#> thread 1 main in module variables at tasks.pep:6
#>      6 | const left = async.Mutex<Box>(Box());
#> (pepcheck) break 20
#> breakpoint 1 at tasks.pep:20
#> (pepcheck) break 12
#> breakpoint 2 at tasks.pep:12
#> (pepcheck) continue
#> breakpoint 1
#> thread 4 main/task#2 in closure at tasks.pep:20
#>     20 |             return 7;
#> (pepcheck) threads
#>    1 main         runs a task
#>    3 main/task#1  is suspended in closure at tasks.pep:22
#> >  4 main/task#2  runs in closure at tasks.pep:20
#> (pepcheck) next
#> thread 3 main/task#1 in closure at tasks.pep:23
#>     23 |         var a = async.Task<void>.spawn_local(() => { cross(left, right, 1); });
#> (pepcheck) continue
#> breakpoint 2
#> thread 5 main/task#2 in cross at tasks.pep:12
#>     12 |         async.yield_now();
#> (pepcheck) clear
#> (pepcheck) next
#> thread 5 main/task#2 in cross at tasks.pep:13
#>     13 |         with (inner.lock()) {}
#> (pepcheck) locals
#> outer = Mutex(Box(n: 1))
#> inner = Mutex(Box(n: 2))
#> mark = 1
#> o = Box(n: 1)
#> (pepcheck) threads
#>    1 main         runs a task
#>    3 main/task#1  waits in main/task#2.join() at tasks.pep:25
#> >  5 main/task#2  runs in cross at tasks.pep:13
#>    6 main/task#3  is suspended in cross at tasks.pep:12
#> (pepcheck) continue
#> deadlock: main/a#2 and main/b#3 wait for each other
#> thread 5 main/task#2 in cross at tasks.pep:13
#>     13 |         with (inner.lock()) {}
#> (pepcheck) threads
#>    1 main         is idle in main at tasks.pep:18
#>    3 main/task#1  waits in main/task#2.join() at tasks.pep:25
#> >  5 main/task#2  waits in right.lock() at tasks.pep:13 for main/task#3
#>    6 main/task#3  waits in left.lock() at tasks.pep:13 for main/task#2
#> (pepcheck) locks
#> main/task#1 waits in main/task#2.join() at tasks.pep:25
#> main/task#2 holds left since tasks.pep:10
#> main/task#2 waits in right.lock() at tasks.pep:13 for main/task#3
#> main/task#3 holds right since tasks.pep:10
#> main/task#3 waits in left.lock() at tasks.pep:13 for main/task#2
#> cycle: main/task#2 -> main/task#3 -> main/task#2
#> (pepcheck) stack all
#> thread 1 main
#>    0 main at tasks.pep:18
#> thread 3 main/task#1
#>    0 closure at tasks.pep:25
#> thread 5 main/task#2
#> >  0 cross at tasks.pep:13
#>    1 closure at tasks.pep:23
#> thread 6 main/task#3
#>    0 cross at tasks.pep:13
#>    1 closure at tasks.pep:24
#> (pepcheck) thread main/task#3
#> thread 6 main/task#3 in cross at tasks.pep:13
#>     13 |         with (inner.lock()) {}
#> (pepcheck) print mark + right.n
#> 4
#> (pepcheck) switch main/task#3
#> error: main/task#3 cannot go next: it waits in left.lock() at tasks.pep:13 for main/task#2
#> (pepcheck) back
#> before step 4 of 4: main/b#3: left.lock() -> waits
#> thread 6 main/task#3 in cross at tasks.pep:13
#>     13 |         with (inner.lock()) {}
