# bugs: panic
# outcomes: done
# Either of two identical threads may get the first one's handle, and join it.
import async;

const handles = async.Channel<async.Thread>();

start(): async.Thread {
    return async.Thread.spawn(() => {
        for (var thread in handles) { thread.join(); }
    });
}

main(): int {
    var first = start();
    var second = start();
    handles.send(first);
    handles.close();
    second.join();
    print("done");
    return 0;
}
