# clocks: any=none idle=none 500ms=none
# Nothing waits for the timer.
import async;

main() { async.run(() => { with (var d = async.timeout(100)) { while (!d.is_expired()) { async.yield_now(); } } }); }
