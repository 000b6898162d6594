# expect: verified
# A pool of tasks on any workers, fed through a bounded channel. Closing the channel
# is the signal to stop: each task drains what is left, and gives back its own sum.
import async;

const POOL_SIZE = 2;
const JOBS = 3;

sum_of_squares(jobs: async.Channel<int>): int {
    var sum = 0;
    for (var job in jobs) {
        sum += job * job;
    }
    return sum;
}

main(): int {
    async.run(() => {
        var jobs = async.Channel<int>(1);
        var pool = Array<async.Task<int>>();
        for (var i in 0..POOL_SIZE) {
            pool.append(async.spawn<int>(() => sum_of_squares(jobs)));
        }
        for (var job in 1..JOBS + 1) {
            jobs.send(job);
        }
        jobs.close();

        var total = 0;
        for (var task in pool) {
            total += task.join().value();
        }
        assert(total == 1 + 4 + 9, "each job is done once");
        print(total);
    });
    return 0;
}
