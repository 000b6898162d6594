# clocks: any=none idle=none 500ms=none
# The reaper reads the clock before it takes the lock, so it must allow for later entries.
import async;
import os;

const stop = async.Channel<bool>(1);
struct Cache { var stored: HashMap<String, os.Instant> = HashMap<String, os.Instant>(); }
const cache = async.Mutex<Cache>(Cache());
main() {
    var reaper = async.Thread.spawn(() => {
        while (!stop.is_closed()) {
            var now = os.Instant.now();
            with (var c = cache.lock()) {
                if (c.stored.contains("key") && c.stored["key"] < now && (now - c.stored["key"]).seconds() >= 3) { c.stored.remove("key"); }
            }
            stop.receive_for(1000);
        }
    });
    with (var c = cache.lock()) { c.stored["key"] = os.Instant.now(); }
    async.Thread.sleep(2500);
    stop.close();
    reaper.join();
}
