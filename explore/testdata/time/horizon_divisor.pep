# clocks: idle=panic
# The quotient is only printed.
import async;
import os;

main() {
    var start = os.Instant.now();
    while (true) {
        async.Thread.sleep(1000);
        var left: long = 5000 - (start.elapsed().milliseconds() as long);
        print(100 / (left / 1000));
    }
}
