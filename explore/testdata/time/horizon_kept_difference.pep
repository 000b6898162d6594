# clocks: idle=assertion
# The difference is compared only after a wait, where no look ahead sees it.
import async;
import os;

main() {
    var started = os.Instant.now();
    while (true) {
        var waited = started.elapsed().seconds();
        async.Thread.sleep(1000);
        assert(waited < 9, "late");
        async.Thread.sleep(1000);
    }
}
