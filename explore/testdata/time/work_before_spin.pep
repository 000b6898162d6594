# clocks: any=assertion idle=none 500ms=none
# A thread that will spin later does not yet.
# memory: sc
import async;

const begun = async.Atomic<bool>(false);
const done = async.Atomic<bool>(false);
main() {
    async.Thread.spawn(() => {
        begun.store(true);
        while (!done.load()) {}
    });
    async.Thread.sleep(2000);
    assert(begun.load(), "not begun");
    done.store(true);
}
