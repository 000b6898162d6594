# Six tasks count their requests under one lock, and report through a channel.
import async;

struct Stats { var hits: Map<String, int> = Map<String, int>(); }
const stats = async.Mutex<Stats>(Stats());

main() {
    async.run(() => {
        var done = async.Channel<String>(2);
        var tasks = Array<async.Task<void>>();
        for (var id in 0..6) {
            tasks.append(async.spawn<void>(() => {
                for (var round in 0..3) {
                    with (var s = stats.lock()) { s.hits[$"user{id % 3}"] = s.hits[$"user{id % 3}"] + 1; }
                    done.send($"job {id}.{round}");
                }
            }));
        }
        var log = Array<String>();
        for (var i in 0..18) { log.append(done.receive().value()); }
        for (var task in tasks) { task.join(); }
        expect_equal(log.count, 18);
    });
}
