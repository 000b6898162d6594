# clocks: any=none idle=none 500ms=none
# Time passes while a thread only spins.
import async;

const first = async.Atomic<bool>(false);
const second = async.Atomic<bool>(false);
main() {
    var sleeper = async.Thread.spawn(() => {
        async.Thread.sleep(2000);
        second.store(true);
    });
    while (!first.load() && !second.load()) {}
    sleeper.join();
}
