# expect: verified
# The resident holds the lock from looking at the porch until the wait begins,
# so the courier cannot ring in between.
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

main(): int {
    var delivery = async.Thread.spawn(courier);
    with (var p = porch.lock()) {
        while (p.parcels == 0) {
            bell.wait();
        }
    }
    delivery.join();
    return 0;
}
