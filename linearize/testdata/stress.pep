# Four threads send distinct values through one channel, and four receive them, in
# every way that there is. The argument is how many each sends.
import async;
import process;

const jobs = async.Channel<int>(64);

produce(first: int, count: int) {
    for (var value in first..first + count) {
        if (value % 16 == 0) {
            var select = async.Select<bool>();
            select.send(jobs, value, () => true);
            select.wait();
        } else if (value % 4 != 1 || !jobs.try_send(value)) {
            jobs.send(value);
        }
    }
}

consume(style: int) {
    var select = async.Select<int>();
    select.receive(jobs, (value: int) => value);
    if (style == 0) { while (select.wait().is_ok()) {} }
    if (style == 1) { while (jobs.receive_for(1000).is_ok()) {} }
    if (style == 2) { while (jobs.try_receive().is_ok() || jobs.receive().is_ok()) {} }
    for (var value in jobs) {}
}

main(): int {
    var count = int.parse(process.arguments()[1]).value();
    for (var filler in 1..100) { jobs.try_send(-filler); }
    var producers = Array<async.Thread>();
    var consumers = Array<async.Thread>();
    for (var i in 0..4) { producers.append(async.Thread.spawn(() => produce(i * count, count))); }
    for (var i in 0..4) { consumers.append(async.Thread.spawn(() => consume(i))); }
    for (var thread in producers) { thread.join(); }
    jobs.close();
    for (var thread in consumers) { thread.join(); }
    return 0;
}
