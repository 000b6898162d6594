# Many tasks wait on one channel, and are cancelled from the last to the first.
import async;

const N = 1;
const never = async.Channel<int>();

main() {
    async.run(() => {
        var tasks = Array<async.Task<void>>();
        for (var i in 0..N) {
            tasks.append(async.Task<void>.spawn_local(() => { never.receive(); }));
        }
        async.yield_now();
        tasks.reverse();
        for (var task in tasks) {
            task.cancel();
            task.join();
        }
    });
}
