# One thread sends a million values to another. The argument is the capacity.
import async;
import process;

main(): int {
    var values = async.Channel<int>(ulong.parse(process.arguments()[1]).value());
    var producer = async.Thread.spawn(() => {
        for (var value in 0..1000000) { values.send(value); }
        values.close();
    });
    for (var value in values) {}
    producer.join();
    return 0;
}
