# The only run is very long, and fails at its end.
import async;

const N = 300000;

main() {
    var values = async.Channel<int>(1);
    var producer = async.Thread.spawn(() => {
        for (var i in 0..N) { values.send(i); }
    });
    for (var i in 0..N) {
        assert(values.receive().value() < N - 1, "the last value never comes");
    }
    producer.join();
}
