# The thread reads the field before its first step.
import async;

[Shared]
struct Job {
    const size: int;

    construct() {
        async.Thread.spawn(() => { assert(this.size == 0, "already assigned"); });
        size = 5;
    }
}

main(): int {
    Job();
    return 0;
}
