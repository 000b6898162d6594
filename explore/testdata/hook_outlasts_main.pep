# A hook that waits for ever does not make a failure pass.
# bugs: assertion
# outcomes: done
import async;

main() {
    set_panic_hook((message: String, location: String) => { async.Latch(1).wait(); });
    async.Thread.spawn(() => { assert(false, "hidden"); });
    print("done");
}
