# bugs: assertion
# outcomes: done
# A close and a receive do not commute while a task is parked to send: whichever comes first wakes it.
import async;

const box = async.Channel<int>(1);

main() {
    async.run(() => {
        box.send(0);
        var sender = async.Task<void>.spawn_local(() => { assert(!box.send(1), "there was room"); });
        async.yield_now();
        var threads = [
            async.Thread.spawn(() => { box.receive(); }),
            async.Thread.spawn(() => { box.receive(); }),
            async.Thread.spawn(() => { box.close(); }),
        ];
        sender.join();
        for (var thread in threads) { thread.join(); }
    });
    print("done");
}
