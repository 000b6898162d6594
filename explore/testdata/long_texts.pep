# outcomes: 14990 abb, 14990 baa
# Texts long enough to be kept as ropes are joined, cut and compared across steps.
import async;

struct Log { var text: String = "-".repeat(5000); }
const log = async.Mutex<Log>(Log());

write(letter: String) {
    var line = letter.repeat(5000);
    with (var l = log.lock()) { l.text = l.text + line; }
    with (var l = log.lock()) { l.text = l.text.substr(5, 20000); }
}

main() {
    var a = async.Thread.spawn(() => { write("a"); });
    var b = async.Thread.spawn(() => { write("b"); });
    a.join();
    b.join();
    with (var l = log.lock()) {
        var first = l.text.substr(9989, 1);
        var last = l.text.substr(9990, 1);
        assert(l.text == "-".repeat(4990) + first.repeat(5000) + last.repeat(5000), "each line is whole");
        print($"{l.text.length} {first}{last}{l.text.substr(14989, 1)}");
    }
}
