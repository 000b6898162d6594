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
    if (hook) { hook(__string(_frozen(message)), __string(location)); }
}
