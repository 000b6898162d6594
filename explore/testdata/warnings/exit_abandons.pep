# To call exit is to leave the others behind on purpose.
import async;

main() {
    var requests = async.Channel<int>();
    async.Thread.spawn(() => { requests.receive(); });
    exit(0);
}
