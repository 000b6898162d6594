# expect: deadlock
# A lost wakeup. The resident looks at the porch, lets go of the lock, and only
# then waits for the bell. A courier who rings in between is never heard.
import async;

struct Porch {
    var parcels: int;
    construct(this.parcels = 0) {}
}

const porch = async.Mutex<Porch>(Porch());
const bell = porch.condition();

courier() {
    with (var p = porch.lock()) {
        p.parcels = p.parcels + 1;
        bell.notify_one();
    }
}

porch_is_empty(): bool {
    with (var p = porch.lock()) {
        return p.parcels == 0;
    }
}

main(): int {
    var delivery = async.Thread.spawn(courier);
    while (porch_is_empty()) {
        with (var p = porch.lock()) {
            bell.wait();
        }
    }
    delivery.join();
    return 0;
}
