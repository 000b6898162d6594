# A runtime that main does not wait for has a task that nobody will answer.
import async;

main() {
    var requests = async.Channel<int>();
    async.Thread.spawn(() => {
        async.run(() => {
            for (var request in requests) { print(request); } # warning: left-waiting
        });
    });
    requests.send(1);
}
