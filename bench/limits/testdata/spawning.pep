# Threads are started for ever, and none ends.
import async;

const never = async.Channel<int>(1);

main() {
    while (true) { async.Thread.spawn(() => { never.receive(); }); }
}
