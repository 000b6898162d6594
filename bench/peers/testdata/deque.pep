# A work-stealing deque after Chase and Lev: the owner pushes K jobs and takes
# from the bottom, while N thieves each try K times to steal from the top.
# Pepper has no fence, so the ends are read and moved by updates.
import async;

const N = 2;
const K = 3;

[Shared]
struct Slot {
    const job: async.Atomic<int>;
    const next: Slot;
    construct(Slot next) {
        this.job = async.Atomic<int>(0);
        this.next = next;
    }
}

slots_for(count: int): Slot {
    if (count == 0) {
        return __null;
    }
    return Slot(slots_for(count - 1));
}

const slots = slots_for(K);
const top = async.Atomic<int>(0);
const bottom = async.Atomic<int>(0);
const done = async.Atomic<int>(0);

job_at(index: int): async.Atomic<int> {
    var slot = slots;
    for (var i in 0..index) {
        slot = slot.next;
    }
    return slot.job;
}

take(): int {
    var last = bottom.fetch_sub(1) - 1;
    var first = top.fetch_add(0);
    if (first < last) {
        return job_at(last).load();
    }
    var job = 0;
    if (first == last && top.compare_exchange(first, first + 1)) {
        job = job_at(last).load();
    }
    bottom.fetch_add(1);
    return job;
}

steal(): int {
    var first = top.fetch_add(0);
    if (first >= bottom.fetch_add(0)) {
        return 0;
    }
    var job = job_at(first).load();
    return top.compare_exchange(first, first + 1) ? job : 0;
}

thief() {
    var sum = 0;
    for (var attempt in 0..K) {
        sum += steal();
    }
    done.fetch_add(sum);
}

main(): int {
    var thieves = Array<async.Thread>();
    for (var i in 0..N) {
        thieves.append(async.Thread.spawn(thief));
    }
    for (var job in 1..>K) {
        job_at(job - 1).store(job);
        bottom.fetch_add(1);
    }
    var sum = 0;
    var job = take();
    while (job != 0) {
        sum += job;
        job = take();
    }
    for (var thread in thieves) {
        thread.join();
    }
    assert(2 * (sum + done.load()) == K * (K + 1), "every job ran once");
    return 0;
}
