# Each thread reaches one object through memory from malloc, and uses it within one step.
import async;

extern void* malloc(ulong size);

struct Count { var n: int = 0; }

main() {
    var raw = malloc(8);
    var slot = raw as __ptr<Count>;
    slot[0] = Count();
    var other = async.Thread.spawn(() => { (raw as __ptr<Count>)[0].n += 1; });
    slot[0].n += 1;
    other.join();
}
