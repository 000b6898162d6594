# clocks: any=assertion idle=none 500ms=assertion
# Another thread compares the reading.
import async;
import os;

main() {
    var ch = async.Channel<os.Instant>();
    var deadline = os.Instant.now() + os.Duration.from_milliseconds(100);
    var t = async.Thread.spawn(() => { ch.send(os.Instant.now()); });
    var stamp = ch.receive().value();
    assert(stamp < deadline, "x");
    t.join();
}
