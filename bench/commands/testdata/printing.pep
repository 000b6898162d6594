# A thread prints N lines, beside one that prints nothing.
import async;

const N = 1;

main() {
    var quiet = async.Thread.spawn(() => {});
    for (var i in 0..N) {
        print($"line {i} of the program's output");
    }
    quiet.join();
}
