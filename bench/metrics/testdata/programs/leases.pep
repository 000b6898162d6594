# Workers borrow one of two slots, with a timeout that only guards against a hang.
struct Slots { var free: int[] = [1, 2]; }

const slots = async.Mutex<Slots>(Slots());
const freed = slots.condition();
const results = async.Channel<int>(2);

borrow(): int {
    with (var s = slots.lock()) {
        while (s.free.is_empty) { freed.wait_for(30000); }
        return s.free.pop();
    }
}

give_back(slot: int) {
    with (var s = slots.lock()) {
        assert(!s.free.contains(slot), "a slot is given back twice");
        s.free.append(slot);
        freed.notify_one();
    }
}

serve(worker: int) {
    for (var job in 0..6) {
        var began = begin();
        var slot = borrow();
        results.send(job % 3);
        give_back(slot);
        record(worker, began, slot == 1);
    }
}

work() {
    var workers = Array<async.Thread>();
    for (var w in 0..4) { workers.append(async.Thread.spawn(() => { serve(NAME); })); }
    var sum = 0;
    for (var i in 0..24) { sum += results.receive().value(); }
    for (var t in workers) { t.join(); }
    expect_equal(sum, 24);
}
