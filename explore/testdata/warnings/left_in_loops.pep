# Threads that never stop are reported where they start; one that would stop is not.
import async;

const never = async.Atomic<bool>(false);
const soon = async.Atomic<bool>(false);

main() {
    async.Thread.spawn(() => { while (!never.load()) {} }); # warning: left-waiting
    async.Thread.spawn(() => { while (true) { async.Thread.sleep(1000); } }); # warning: left-waiting
    async.Thread.spawn(() => { while (true) {} }); # warning: left-waiting
    async.Thread.spawn(() => { while (!soon.load()) {} });
    async.Thread.spawn(() => { soon.store(true); });
    async.Thread.spawn(() => { while (true) {} }); # pepcheck: ignore left-waiting
}
