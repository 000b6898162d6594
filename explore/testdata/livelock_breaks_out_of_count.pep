# bugs: livelock
# The inner loop always ends by its break. Ending it by its count would be a way out.
import async;

const level = async.Atomic<int>(0);

main(): int {
    var finished = false;
    while (!finished) {
        finished = true;
        var again = false;
        var i = 0;
        while (i < 5) {
            level.load();
            if (again) {
                finished = false;
                break;
            }
            again = true;
            i = i + 1;
        }
    }
    return 0;
}
