# The constructor stores its object in an atomic.
import async;

const latest = async.Atomic<Job>();

[Shared]
struct Job {
    const size: int;

    construct() {
        latest.store(this);
        size = 5;
    }
}

check(job: Job) { assert(job === __null || job.size == 5, "not assigned yet"); }

main(): int {
    var reader = async.Thread.spawn(() => { check(latest.load()); });
    Job();
    reader.join();
    return 0;
}
