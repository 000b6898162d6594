import async;

enum Event { Got(n: int), Sent }

struct Job {
    var name: String;
    var size: int;
    construct(this.name = "", this.size = 0) {}
}

main(): int {
    var jobs = async.Channel<Job>(1);
    var numbers = async.Channel<int>();
    jobs.send(Job("a\n", 3));
    jobs.try_send(Job("b", 4));
    jobs.receive();
    jobs.try_receive();
    jobs.receive_for(10);
    var select = async.Select<Event>();
    select.receive(numbers, (n: int): Event => Event.Got(n));
    select.try_wait();
    select.wait_for(5);
    numbers.send(7);
    numbers.send(8);
    select.wait();
    numbers.close();
    numbers.is_closed();
    numbers.send(9);
    for (var n in numbers) { print(n); }
    assert(false, "the end");
    return 0;
}

#> assertion failed: the end, at line 30
#> 14 main: jobs.send(Job("a\n", 3)); now [Job("a\n", 3)]
#> 15 main: jobs.try_send(Job("b", 4)) -> false; now [Job("a\n", 3)]
#> 16 main: jobs.receive() -> Job("a\n", 3); now []
#> 17 main: jobs.try_receive() -> empty; now []
#> 18 main: jobs.receive_for() -> empty (timeout); now []
#> 21 main: numbers.try_receive() -> empty; now []
#> 22 main: select.wait_for() (timeout)
#> 23 main: numbers.send(7); now [7]
#> 24 main: numbers.send(8); now [7, 8]
#> 25 main: numbers.receive() -> 7; now [8]
#> 26 main: numbers.close(); now [8], closed
#> 27 main: numbers.is_closed() -> true; now [8], closed
#> 28 main: numbers.send(9) -> false; now [8], closed
#> 29 main: numbers.receive() -> 8; now [], closed
#> 29 main: print("8")
#> 29 main: numbers.receive() -> closed; now [], closed
#> 30 main: fail
#> this needs a timeout: the time of main runs out at channels.pep:18
#> this needs a timeout: the time of main runs out at channels.pep:22
#> 8
