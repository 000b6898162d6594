# To call exit is to leave the others behind on purpose.
import async;
import process;

main() {
    var requests = async.Channel<int>();
    async.Thread.spawn(() => { requests.receive(); });
    process.exit(0);
}
