# clocks: any=assertion idle=none 500ms=none
# Each thread only stores its reading.
import async;
import os;

struct L { var renewed: os.Instant = os.Instant(); var seen: os.Instant = os.Instant(); }
const m = async.Mutex<L>(L());
main() {
    with (var l = m.lock()) { l.renewed = os.Instant.now(); }
    var t = async.Thread.spawn(() => { with (var l = m.lock()) { l.seen = os.Instant.now(); } });
    t.join();
    with (var l = m.lock()) { assert(l.seen - l.renewed < os.Duration.from_seconds(1), "lease lost"); }
}
