# One thread of an endless program waits for good, while main serves on.
import async;

const replies = async.Channel<int>();

main(): int {
    async.Thread.spawn(() => { replies.receive(); }, "client");
    while (true) { print("serving"); }
}
