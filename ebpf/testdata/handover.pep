# For each line of input, two threads pass a turn that many times, and then the line is
# repeated. On one CPU, each pass is a wait and its wake.
import async;
import io;

main() {
    var (there, back) = (async.Channel<int>(), async.Channel<int>());
    var other = async.Thread.spawn(() => {
        for (var turn in there) { back.send(turn); }
    });
    for (var line in io.File.stdin().lines()) {
        for (var turn in 0..int.parse(line.value()).value() / 2) {
            there.send(turn);
            back.receive().value();
        }
        io.File.stdout().print_line(line.value()).value();
    }
    there.close();
    other.join();
}
