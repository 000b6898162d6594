# One thread sends N numbers, and the other keeps a line of text for each.
import async;

const N = 1;

const numbers = async.Channel<int>(2);

main() {
    var sender = async.Thread.spawn(() => {
        for (var i in 0..N) { numbers.send(i); }
        numbers.close();
    });
    var lines = Array<String>();
    for (var number in numbers) { lines.append($"got {number}"); }
    sender.join();
    assert(lines.count == N, "none is lost");
}
