# clocks: idle=assertion
# The difference is compared as a text.
import async;
import os;

main() {
    var start = os.Instant.now();
    while (true) {
        async.Thread.sleep(1000);
        var s = $"{start.elapsed().seconds()}";
        assert(s != "5", "x");
    }
}
