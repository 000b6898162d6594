# N threads each hold one lock, meet, and then want their neighbour's.
import async;

const N = 1;

struct Fork { var uses: int; }

const seated = async.Latch(N as ulong);

main() {
    var locks = Array<async.Mutex<Fork>>();
    for (var i in 0..N) {
        locks.append(async.Mutex<Fork>(Fork()));
    }
    var threads = Array<async.Thread>();
    for (var i in 0..N) {
        var own = locks[i];
        var next = locks[(i + 1) % N];
        threads.append(async.Thread.spawn(() => {
            with (var first = own.lock()) {
                seated.count_down();
                seated.wait();
                with (var second = next.lock()) {}
            }
        }));
    }
    for (var thread in threads) { thread.join(); }
}
