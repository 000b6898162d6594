# bugs: assertion
# outcomes: 1
# A send and a receive commute, but a try can tell how far the receiver has got.
import async;

const first = async.Channel<int>(1);
const second = async.Channel<int>();

main() {
    var relay = async.Thread.spawn(() => {
        for (var value in first) { second.send(value); }
    });
    var source = async.Thread.spawn(() => {
        first.send(1);
        assert(first.try_send(2), "the relay has made room");
        first.close();
    });
    print(second.receive().value());
    source.join();
    relay.join();
}
