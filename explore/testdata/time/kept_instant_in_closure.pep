# clocks: any=panic idle=none
# The deadline may have passed by the second reading.
import async;
import os;

main() {
    var deadline = os.Instant.now() + os.Duration.from_milliseconds(100);
    var now = os.Instant.now();
    var t = async.Thread.spawn(() => { async.Thread.sleep((deadline - now).milliseconds()); });
    t.join();
}
