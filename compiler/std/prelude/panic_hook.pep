# The process's panic hook.

export type PanicHook = shared (String, String) => void;

[Shared]
struct _HookSlot {
    const hook: __atomic<PanicHook>;

    construct() { hook = __atomic_new(__default<PanicHook>()); }
}

const _hook_slot = _HookSlot();

# A hook that panics is not run again.
[ThreadLocal]
var _panicking: bool = false;

export set_panic_hook(hook: PanicHook) { __atomic_store(_hook_slot.hook, hook); }

export take_panic_hook(): PanicHook {
    var hook = __atomic_exchange(_hook_slot.hook, __default<PanicHook>());
    if (hook) { return hook; }
    return (message: String, location: String) => {};
}

__run_panic_hook(message: __text, location: __text) {
    if (_panicking) { return; }
    _panicking = true;
    var hook = __atomic_load(_hook_slot.hook);
    if (hook && !_draw_without_hook()) { hook(__string(_frozen(message)), __string(location)); }
}

# A hook may exit, or wait until the program has, and so keep the failure from being
# seen. So under a deterministic scheduler the failure can also come at once.
_draw_without_hook(): bool { return __draws() && _noted(_draw(2), "hook") == 1; }

# Whether an operation, named as in its panic, is about to overflow.
__overflows<T>(operation: __text, x: T, y: T): bool {
    var zero: T = 0;
    if (__text_equal(operation, "addition") || __text_equal(operation, "increment")) { return x.overflowing_add(y).1; }
    if (__text_equal(operation, "subtraction") || __text_equal(operation, "decrement")) { return x.overflowing_sub(y).1; }
    if (__text_equal(operation, "multiplication")) { return x.overflowing_mul(y).1; }
    if (__text_equal(operation, "negation")) { return zero.overflowing_sub(x).1; }
    if (__text_equal(operation, "exponentiation")) {
        # A base that can overflow does so within 64 steps.
        var power: T = 1;
        for (var _ in zero..y.min(65)) {
            if (power.overflowing_mul(x).1) { return true; }
            power *= x;
        }
        return false;
    }
    return y < 0 && y + 1 == 0 && zero.overflowing_sub(x).1; # division or remainder
}
