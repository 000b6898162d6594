# The argument says how the program goes on after its first calls.
import async;
import process;

const numbers = async.Channel<int>(8);
const never = async.Channel<String>();
const pairs = async.Channel<(bool, double)>(1);

tasks() {
    var cancelled = async.spawn(() => never.receive().is_ok());
    var waiting = async.spawn(() => numbers.receive().value());
    var refused = async.spawn(() => pairs.send((true, 1.5)) && pairs.send((false, 2.5)));
    async.Thread.sleep(5);
    numbers.send(7);
    waiting.join();
    cancelled.cancel();
    cancelled.join();
    refused.cancel();
    refused.join();
    pairs.try_receive();
}

main(): int {
    var mode = process.arguments()[1];
    if (mode == "tasks") {
        async.run(tasks);
        return 0;
    }
    if (mode == "busy") {
        async.Thread.spawn(() => { for (var value in numbers) {} });
        async.Thread.spawn(() => { for (var value in 0..100000) { numbers.send(value); } });
    }
    never.send("one");
    never.receive();
    never.receive();
    return 0;
}
