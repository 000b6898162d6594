# The field that is assigned late is read only by threads that get the object later.
import async;

[Shared]
struct Worker {
    const jobs: async.Channel<int>;
    const results: async.Channel<int>;
    const thread: async.Thread;

    construct() {
        jobs = async.Channel<int>();
        results = async.Channel<int>();
        thread = async.Thread.spawn(() => {
            for (var job in this.jobs) { this.results.send(2 * job); }
        });
    }
}

main(): int {
    var worker = Worker();
    var stopper = async.Thread.spawn(() => { worker.thread.join(); });
    worker.jobs.send(4);
    assert(worker.results.receive().value() == 8, "doubled");
    worker.jobs.close();
    stopper.join();
    return 0;
}
