# Tasks on three workers, the blocking pool and a thread, all on the same objects.
import async;

struct Sum { var n: int; }

const sum = async.Mutex<Sum>(Sum());
const grown = sum.condition();
const numbers = async.Channel<int>(2);
const never = async.Channel<int>();

add_all() {
    for (var number in numbers) {
        with (var s = sum.lock()) {
            var before = s.n;
            async.yield_now();
            s.n = before + number;
            grown.notify_all();
        }
    }
}

main(): int {
    var thread = async.Thread.spawn(add_all);
    async.run_with(async.RuntimeOptions().workers(3).blocking_threads(2), () => {
        var adders = async.spawn_on_each_worker(add_all);
        var sleeper = async.spawn<void>(() => { while (!async.is_cancelled()) { async.sleep(3600000); } });
        async.spawn<void>(() => { assert(never.receive().is_err(), "the shutdown cancels it"); });
        for (var i in 1..21) { numbers.send(async.run_blocking<int>(() => i)); }
        with (var s = sum.lock()) { grown.wait_while((seen: Sum) => seen.n < 210); }
        with (var limit = async.timeout(2)) { assert(sleeper.join().error().is_timed_out(), "the limit ends the join"); }
        sleeper.cancel();
        assert(sleeper.join().error().is_cancelled(), "the cancel ends the sleep");
        numbers.close();
        for (var adder in adders) { adder.join(); }
    });
    thread.join();
    with (var s = sum.lock()) { assert(s.n == 210, "each number is added once"); }
    return 0;
}
