# A bounded channel and an unbounded one, merged by a Select.
import async;

const numbers = async.Channel<int>(1);
const words = async.Channel<String>();

main(): int {
    var counter = async.Thread.spawn(() => {
        for (var i in 1..>6) { numbers.send(i); }
        numbers.close();
    });
    var speaker = async.Thread.spawn(() => {
        for (var i in 0..3) { words.send($"w{i}"); }
        words.close();
    });
    var select = async.Select<long>();
    select.receive(numbers, (n: int): long => n);
    select.receive(words, (word: String): long => 100 * word.size);
    var sum: long = 0;
    var next = select.wait();
    while (next is Ok) {
        print(next.value());
        sum += next.value();
        next = select.wait();
    }
    counter.join();
    speaker.join();
    assert(sum == 621, "each value once");
    return 0;
}
