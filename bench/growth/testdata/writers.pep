# Many tasks queue to write to one RwLock.
import async;

const N = 1;

main() {
    async.run(() => {
        var guarded = async.RwLock<int>(4);
        var tasks = Array<async.Task<void>>();
        for (var i in 0..N) {
            tasks.append(async.Task<void>.spawn_local(() => {
                with (guarded.write()) { async.yield_now(); }
            }));
        }
        for (var task in tasks) { task.join(); }
    });
}
