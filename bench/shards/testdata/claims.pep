# N workers each walk round a ring of jobs from a place of their own, and claim
# the first K that are free. How far one walks depends on the others.
import async;

const N = 4;
const K = 3;

[Shared]
struct Job {
    const owner: async.Atomic<int>;
    const next: Job;
    construct(Job next) {
        this.owner = async.Atomic<int>(0);
        this.next = next;
    }
}

work(id: int, first: Job) {
    var job = first;
    for (var i in 0..id) {
        job = job.next;
    }
    var claimed = 0;
    while (claimed < K) {
        if (job.owner.compare_exchange(0, id + 1)) {
            claimed = claimed + 1;
        }
        job = job.next;
    }
}

main() {
    var jobs = Job(__null);
    for (var i in 0..(N * K + N)) {
        jobs = Job(jobs);
    }
    var first = jobs;
    var threads = Array<async.Thread>();
    for (var id in 0..N) {
        threads.append(async.Thread.spawn(() => { work(id, first); }));
    }
    for (var thread in threads) {
        thread.join();
    }
    assert(first.owner.load() == 1, "only the first worker starts at the first job");
}
