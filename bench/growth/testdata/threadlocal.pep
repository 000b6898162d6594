# One thread makes, sets and drops many thread-local variables.
import async;

const N = 1;

main() {
    for (var i in 0..N) {
        var local = async.ThreadLocal<int>();
        local.set(1);
    }
}
