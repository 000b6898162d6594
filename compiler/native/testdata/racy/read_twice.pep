# A second read lock deadlocks if a writer arrived after the first.
import async;

[Shared]
struct Table {}

const table = async.RwLock<Table>(Table());

main(): int {
    var writer = async.Thread.spawn(() => {
        with (var t = table.write()) { print("written"); }
    });
    with (var outer = table.read()) {
        with (var inner = table.read()) { print("read"); }
    }
    writer.join();
    return 0;
}
