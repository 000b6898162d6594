# Tasks on one thread have several calls open at once.
# explore: verified --linearizable Tickets
# explore: not-linearizable --linearizable Tickets -D PAUSE
import async;

[Shared]
struct Tickets {
    const next = async.Atomic<int>(0);

    take(): int {
        [BuildOption("PAUSE")] {
            var ticket = next.load();
            async.Thread.sleep(1);
            next.store(ticket + 1);
            return ticket;
        }
        async.Thread.sleep(1);
        return next.fetch_add(1);
    }
}

const tickets = Tickets();

main(): int {
    async.run(() => {
        var other = async.spawn(() => tickets.take());
        tickets.take();
        other.join();
    });
    return 0;
}
