# A million values go through one channel, and nothing else happens. The arguments are
# its capacity, and how many threads send and how many receive.
import async;
import process;

main() {
    var values = async.Channel<int>(ulong.parse(process.arguments()[1]).value());
    var pairs = int.parse(process.arguments()[2]).value();
    var (senders, receivers) = (Array<async.Thread>(), Array<async.Thread>());
    for (var pair in 0..pairs) {
        senders.append(async.Thread.spawn(() => {
            for (var value in 0..1000000 / pairs) { values.send(value * pairs + pair); }
        }));
        receivers.append(async.Thread.spawn(() => {
            for (var value in values) {}
        }));
    }
    for (var sender in senders) { sender.join(); }
    values.close();
    for (var receiver in receivers) { receiver.join(); }
}
