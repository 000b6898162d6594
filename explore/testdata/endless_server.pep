# endless: true
# Main waits for ever, but only for a thread that is still at work.
import async;

const requests = async.Channel<int>(1);

main(): int {
    async.Thread.spawn(() => {
        while (true) { requests.send(1); }
    });
    async.Thread.spawn(() => {
        for (var request in requests) {}
    }).join();
    return 0;
}
