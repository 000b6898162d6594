# A head must not return into a frame whose counter it lacks.
# outcomes: done
import async;

const x = async.Atomic<int>(0);

visit(pass: int) {
    var next = pass + 1;
    if (x.exchange(1) == 7) { print(next); }
}

main() {
    var other = async.Thread.spawn(() => { x.exchange(2); });
    for (var i in 0..3) { visit(i); }
    other.join();
    print("done");
}
