import async;

const slots = async.Semaphore(1);
const done = async.Latch(2);
const total = async.Atomic<int>(0);
const table = async.RwLock<int>(0);

main() {
    async.run_with(async.RuntimeOptions().workers(2), () => {
        var jobs = async.Channel<int>(1);
        var work = () => {
            slots.acquire();
            var job = jobs.receive().value();
            slots.release();
            with (var t = table.read()) {}
            total.store(total.load() + job);
            done.count_down();
        };
        async.spawn(() => { slots.acquire(); var job = jobs.receive().value(); slots.release(); total.store(total.load() + job); done.count_down(); });
        async.Task<void>.spawn_local(work);
        jobs.send(1);
        jobs.send(2);
        done.wait();
        assert(total.load() == 3, "lost a job");
    });
}
