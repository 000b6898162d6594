# Two producers send strings of N bytes through a channel.
import async;

const N = 1;

const lines = async.Channel<String>(2);

produce(letter: String) {
    var text = letter.repeat(N as ulong);
    for (var i in 0..6) {
        lines.send($"{text}{i}");
    }
}

main() {
    var a = async.Thread.spawn(() => { produce("a"); });
    var b = async.Thread.spawn(() => { produce("b"); });
    for (var i in 0..12) {
        assert(lines.receive().value().size == (N + 1) as ulong, "a line arrives whole");
    }
    a.join();
    b.join();
}
