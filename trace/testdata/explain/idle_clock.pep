# --clock idle
import async;

const reply = async.Channel<int>();

main(): int {
    var slow = async.Thread.spawn(() => {
        async.Thread.sleep(20);
        reply.send(1);
    });
    assert(reply.receive_for(10) is Ok, "in time");
    return 0;
}

#> assertion failed: in time, at line 11
#> 7 main: spawn slow
#> 7 clock: tick
#> 11 main: reply.receive_for() -> empty (timeout); now []
#> 11 main: fail
#> this needs a timeout: the time of main runs out at idle_clock.pep:11, when no other thread can run
