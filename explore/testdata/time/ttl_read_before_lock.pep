# clocks: any=panic idle=panic 500ms=panic
# An entry can be younger than the reading that it is taken from.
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
                if (c.stored.contains("key") && (now - c.stored["key"]).seconds() >= 3) { c.stored.remove("key"); }
            }
            stop.receive_for(1000);
        }
    });
    with (var c = cache.lock()) { c.stored["key"] = os.Instant.now(); }
    async.Thread.sleep(2500);
    stop.close();
    reaper.join();
}
