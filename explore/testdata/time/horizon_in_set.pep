# clocks: idle=assertion
# Only the library looks at the difference.
import async;
import os;

main() {
    var start = os.Instant.now();
    var marks: HashSet<ulong> = [5 as ulong];
    while (true) {
        async.Thread.sleep(1000);
        if (marks.contains(start.elapsed().seconds())) { assert(false, "x"); }
    }
}
