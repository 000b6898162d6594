# An initialiser starts a thread that reads a later module variable.
import async;

const reader = async.Thread.spawn(() => { assert(later == 0, "already assigned"); });
const later = async.logical_cpus();

main(): int {
    reader.join();
    return 0;
}
