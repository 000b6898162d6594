import async;

struct Fork { var uses: int; }

const meet = async.Barrier(2);

dine(fork: async.Mutex<Fork>) { with (fork.lock()) { meet.wait(); } }

main(): int {
    var forks = Array<async.Mutex<Fork>>();
    var guests = Array<async.Thread>();
    for (var i in 0..3) { forks.append(async.Mutex<Fork>(Fork())); }
    var third = forks[2];
    for (var i in 0..2) { guests.append(async.Thread.spawn(() => { dine(third); })); }
    var host = async.Thread.spawn(() => { dine(third); }, "main");
    host.join();
    return 0;
}

#> deadlock: dine#1 waits for ever in meet.wait(), at line 7
#> 14 main: spawn dine#1
#> 14 main: spawn dine#2
#> 15 main: spawn main#1
#> 7 dine#1: forks#3.lock(); takes
#> 7 dine#1: meet.wait(); forks#3 holds Fork(0)
#> main waits in main#1.join() at names.pep:16
#> dine#1 holds forks#3 since names.pep:7
#> dine#1 waits in meet.wait() at names.pep:7
#> dine#2 waits in forks#3.lock() at names.pep:7 for dine#1
#> main#1 waits in forks#3.lock() at names.pep:7 for dine#1
