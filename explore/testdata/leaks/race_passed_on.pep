# The constructor's own thread gives the object to one that was running before.
import async;

const jobs = async.Channel<Job>();
const started = async.Latch(1);

[Shared]
struct Job {
    const size: int;

    construct() {
        async.Thread.spawn(() => {
            started.wait();
            jobs.send(this);
        });
        started.count_down();
        size = 5;
    }
}

check(job: Job) { assert(job === __null || job.size == 5, "not assigned yet"); }

main(): int {
    var reader = async.Thread.spawn(() => { check(jobs.receive().value()); });
    Job();
    reader.join();
    return 0;
}
