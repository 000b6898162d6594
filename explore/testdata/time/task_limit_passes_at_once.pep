# clocks: any=assertion idle=none 99ms=none 100ms=assertion
# Nothing else is a step between the start of the limit and the question.
import async;

main() { async.run(() => {
    with (var d = async.timeout(100)) { assert(!d.is_expired(), "x"); }
}); }
