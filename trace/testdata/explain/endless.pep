# --endless
import async;

const jobs = async.Channel<int>(1);
const beat = async.Atomic<bool>(false);

serve() { jobs.receive(); }

main(): int {
    async.Thread.spawn(serve);
    while (true) {
        beat.store(true);
        beat.store(false);
    }
    return 0;
}

#> deadlock: serve waits for ever in jobs.receive(), while the program runs on, at line 7
#> 10 main: spawn serve
#> for ever:
#> 12 main: beat.store(true); now true
#> 13 main: beat.store(false); now false
#> serve waits in jobs.receive() at endless.pep:7
