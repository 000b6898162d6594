# bugs: panic
# The second thread takes the slot of the first, which it joins a second time.
import async;

const handles = async.Channel<async.Thread>();

start(): async.Thread {
    return async.Thread.spawn(() => {
        var handle = handles.try_receive();
        if (handle.is_ok()) { handle.value().join(); }
    });
}

main() {
    var first = start();
    first.join();
    handles.send(first);
    start().join();
}
