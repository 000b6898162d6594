# clocks: any=none idle=none 500ms=none
# Times that are only printed or counted are not kept.
import async;
import os;

const started = os.Instant.now();
const stop = async.Channel<bool>(1);
main() {
    var ticker = async.Thread.spawn(() => {
        while (!stop.is_closed()) {
            stop.receive_for(100);
            print($"{started.elapsed().milliseconds():>6}ms tick");
        }
    });
    async.Thread.sleep(250);
    stop.close();
    ticker.join();
}
