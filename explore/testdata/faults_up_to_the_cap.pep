# faults: disk
# outcomes: 0 0, 0 1, 1 0, 1 1, 2 0, 2 1
# Only faults count towards the most that a run may have, and other choices go on once it has them.
import io;
import random;

main() {
    var before = random.next_bool();
    var failed = 0;
    for (var i in 1..3) {
        if (!io.File.create(io.Path("faults-up-to-the-cap")).is_ok()) { failed += i; }
    }
    var after = random.next_bool();
    print($"{failed} {(before && after) as int}");
}
