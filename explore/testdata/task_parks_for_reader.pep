# outcomes: second writer, writer second
# A task that meets a reader parks, which lets the next task go first.
import async;

const lock = async.RwLock<int>(0);

main(): int {
    var reader = async.Thread.spawn(() => {
        with (var value = lock.read()) {}
    });
    async.run(() => {
        var second = async.Task<void>.spawn_local(() => { print("second"); });
        with (var value = lock.write()) {}
        print("writer");
        second.join();
    });
    reader.join();
    return 0;
}
