# The constructor puts its object in a locked value.
import async;

struct Desk { var job: Job; }

const desk = async.Mutex<Desk>(Desk());

[Shared]
struct Job {
    const size: int;

    construct() {
        with (var held = desk.lock()) { held.job = this; }
        size = 5;
    }
}

check(job: Job) { assert(job === __null || job.size == 5, "not assigned yet"); }

main(): int {
    var reader = async.Thread.spawn(() => { with (var held = desk.lock()) { check(held.job); } });
    Job();
    reader.join();
    return 0;
}
