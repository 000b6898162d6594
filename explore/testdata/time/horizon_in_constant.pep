# clocks: idle=assertion any=assertion
# The start is in no part of the state, as it never changes.
import async;
import os;

[Shared]
struct Service { const started: os.Instant = os.Instant.now(); }
const service = Service();
main() {
    while (service.started.elapsed().seconds() < 9) { async.Thread.sleep(1000); }
    assert(false, "the loop ended");
}
