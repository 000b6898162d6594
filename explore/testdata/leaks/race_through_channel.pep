# By the end of the step that sends it, only the channel has the object.
import async;

const jobs = async.Channel<Job>();

[Shared]
struct Job {
    const size: int;

    construct() {
        jobs.send(this);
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
