# Counts make a move rise in one state and fall in another. So the highest state of this livelock
# lies beyond moves that stubborn sets leave out, and the search must visit what its look finds.
# memory: sc
# bugs: livelock
import async;
import random;

const n = async.Atomic<int>(0);
const jobs = async.Channel<int>(3);
const own0 = async.Atomic<int>(0);
const own1 = async.Atomic<int>(0);
const own2 = async.Atomic<int>(0);

main() {
    async.Thread.spawn(() => {
        while (true) {
            own0.exchange(0);
            n.fetch_add(-1);
            jobs.send(1);
            if (random.next_bool()) { own0.exchange(0); }
            own0.exchange(0);
            n.fetch_add(1);
        }
    });
    async.Thread.spawn(() => {
        while (true) {
            own2.exchange(0);
            n.fetch_add(-1);
            own2.exchange(0);
            n.fetch_add(1);
        }
    });
    while (true) {
        own1.exchange(0);
        n.fetch_add(1);
        jobs.receive();
        own1.exchange(0);
        n.fetch_add(-1);
    }
}
