# Others can wait for a thread, so it matters which of two joins it is at.
# bugs: deadlock
# outcomes: 
import async;

const handles = async.Channel<async.Thread>();

main() {
    handles.send(async.Thread.spawn(() => {
        var quick = async.Thread.spawn(() => {});
        var waiter = async.Thread.spawn(() => { handles.receive().value().join(); });
        quick.join();
        waiter.join();
    }));
}
