# One endless run, in which no state comes twice.
import async;

main() {
    var values = async.Channel<long>(1);
    var producer = async.Thread.spawn(() => {
        var next: long = 0;
        while (values.send(next)) { next += 1; }
    });
    while (values.receive().value() >= 0) {}
    producer.join();
}
