# What the back ends provide (see package ir), and what lowering expands.

[__Builtin] [Shared] struct __text {}
[__Builtin] struct __buffer<T> {}
[__Builtin] [Shared] struct __atomic<T> {}
[__Builtin] [Shared] struct __lock<T> {}
[__Builtin] [Shared] struct __condition {}
[__Builtin] [Shared] struct __cell<T> {}
[__Builtin] [Shared] struct __thread {}
[__Builtin] struct __timer {}
[__Builtin] struct __fiber {}
[__Builtin] struct __weak<T> {}

# Expanded by lowering.
[__Intrinsic] export copy<T>(value: T): T {}
[__Intrinsic] export move<T>(value: T): T {}
[__Intrinsic] export register_copy<T>(original: T, made: T) {}
[__Intrinsic] export assert(condition: bool, message: String) {}
[__Intrinsic] export panic(message: String) {}
[__Intrinsic] export __default<T>(): T {}
[__Intrinsic] export __refcount<T>(value: T): uint {}
[__Intrinsic] __counted<T>(): bool {}
[__Intrinsic] __forget<T>(value: T) {}
[__Intrinsic] __buffer_new<T>(): __buffer<T> {}
[__Intrinsic] __buffer_get<T>(buffer: __buffer<T>, index: ulong): T {}
[__Intrinsic] __buffer_set<T>(buffer: __buffer<T>, index: ulong, value: T) {}
[__Intrinsic] __weak_new<T>(target: T): __weak<T> {}
[__Intrinsic] __weak_upgrade<T>(weak: __weak<T>): T {}
[__Intrinsic] __weak_expired<T>(weak: __weak<T>): bool {}
[__Intrinsic] __once<F>(body: F): F {}
[__Intrinsic] __release_thread_locals() {}
[__Intrinsic] __fail(message: __text) {}

# Text and numbers.
[__Intrinsic] __text_size(text: __text): ulong {}
[__Intrinsic] __text_byte(text: __text, index: ulong): byte {}
[__Intrinsic] __text_slice(text: __text, start: ulong, end: ulong): __text {}
[__Intrinsic] __text_concat(a: __text, b: __text): __text {}
[__Intrinsic] __text_append(a: __text, b: __text): __text {}
[__Intrinsic] __text_equal(a: __text, b: __text): bool {}
[__Intrinsic] __text_compare(a: __text, b: __text): int {}
[__Intrinsic] __text_find(text: __text, needle: __text, start: ulong): long {}
[__Intrinsic] __text_find_last(text: __text, needle: __text): long {}
[__Intrinsic] __text_hash(text: __text): ulong {}
[__Intrinsic] __text_is_utf8(text: __text): bool {}
[__Intrinsic] __text_length(text: __text): ulong {}
[__Intrinsic] __text_of_bytes(bytes: __buffer<byte>, start: ulong, end: ulong): __text {}
[__Intrinsic] __text_of_long(value: long): __text {}
[__Intrinsic] __text_of_ulong(value: ulong, base: int): __text {}
[__Intrinsic] __text_of_float(value: double, bits: int, precision: int): __text {}
[__Intrinsic] __parse_float(text: __text, bits: int): double {}
[__Intrinsic] __float_bits(value: double): ulong {}
[__Intrinsic] __float_of_bits(bits: ulong): double {}
[__Intrinsic] __math(name: __text, x: double, y: double, z: double): double {}
[__Intrinsic] __leading_zeros(value: ulong): int {}
[__Intrinsic] __count_ones(value: ulong): int {}
[__Intrinsic] __identity_hash<T>(value: T): ulong {}

# Buffers and deep copies.
[__Intrinsic] __buffer_size<T>(buffer: __buffer<T>): ulong {}
[__Intrinsic] __buffer_resize<T>(buffer: __buffer<T>, size: ulong) {}
[__Intrinsic] __buffer_push<T>(buffer: __buffer<T>, value: T) {}
[__Intrinsic] __buffer_copy<T>(target: __buffer<T>, at: ulong, source: __buffer<T>, start: ulong, count: ulong) {}
[__Intrinsic] __buffer_add_text(buffer: __buffer<byte>, text: __text) {}
[__Intrinsic] __copy_begin() {}
[__Intrinsic] __copy_end() {}

# Atomics.
[__Intrinsic] __atomic_new<T>(value: T): __atomic<T> {}
[__Intrinsic] __atomic_load<T>(atomic: __atomic<T>): T {}
[__Intrinsic] __atomic_store<T>(atomic: __atomic<T>, value: T) {}
[__Intrinsic] __atomic_exchange<T>(atomic: __atomic<T>, value: T): T {}
[__Intrinsic] __compare_exchange<T>(atomic: __atomic<T>, expected: T, value: T): bool {}
[__Intrinsic] __fetch_add<T>(atomic: __atomic<T>, value: T): T {}
[__Intrinsic] __fetch_sub<T>(atomic: __atomic<T>, value: T): T {}
[__Intrinsic] __fetch_and<T>(atomic: __atomic<T>, value: T): T {}
[__Intrinsic] __fetch_or<T>(atomic: __atomic<T>, value: T): T {}
[__Intrinsic] __fetch_xor<T>(atomic: __atomic<T>, value: T): T {}

# Locks and conditions.
[__Intrinsic] __lock_new<T>(value: T): __lock<T> {}
[__Intrinsic] __lock<T>(lock: __lock<T>) {}
[__Intrinsic] __try_lock<T>(lock: __lock<T>): bool {}
[__Intrinsic] __unlock<T>(lock: __lock<T>) {}
[__Intrinsic] __lock_held<T>(lock: __lock<T>): bool {}
[__Intrinsic] __lock_value<T>(lock: __lock<T>): T {}
[__Intrinsic] __lock_swap<T>(lock: __lock<T>, value: T): T {}
[__Intrinsic] __condition_new<T>(lock: __lock<T>): __condition {}
[__Intrinsic] __wait<T>(condition: __condition, lock: __lock<T>) {}
[__Intrinsic] __wait_until<T>(condition: __condition, lock: __lock<T>, timer: __timer): bool {}
[__Intrinsic] __notify_one<T>(condition: __condition, lock: __lock<T>) {}
[__Intrinsic] __notify_all<T>(condition: __condition, lock: __lock<T>) {}

# Guarded actions.
[__Intrinsic] __cell_new<T>(value: T): __cell<T> {}
[__Intrinsic] __enter<T>(cell: __cell<T>): T {}
[__Intrinsic] __enter<T>(cell: __cell<T>, role: int): T {}
[__Intrinsic] __await<T>(cell: __cell<T>, queue: int, holders: int) {}
[__Intrinsic] __await_until<T>(cell: __cell<T>, queue: int, timer: __timer): bool {}
[__Intrinsic] __signal<T>(cell: __cell<T>, queue: int, all: bool) {}
[__Intrinsic] __leave<T>(cell: __cell<T>, order: int) {}
[__Intrinsic] __watch() {}
[__Intrinsic] __peek<T>(cell: __cell<T>): T {}
[__Intrinsic] __unpeek<T>(cell: __cell<T>) {}
[__Intrinsic] __mark<T>(cell: __cell<T>, mark: int) {}
[__Intrinsic] __unmark<T>(cell: __cell<T>, mark: int) {}
[__Intrinsic] __marked<T>(cell: __cell<T>, marks: int): bool {}
[__Intrinsic] __note<T>(value: T) {}
[__Intrinsic] __record_call<Q, T>(cell: __cell<Q>, capacity: ulong, op: int, value: T) {}
[__Intrinsic] __record_return<T>(ending: int, value: T) {}

# What the official runtime appears to mishandle.
[__Intrinsic] __hazard(shape: __text) {}
[__Intrinsic] __observe<T>(event: __text, cell: __cell<T>, queue: int, capacity: ulong) {}

# Threads, time and the world outside.
[__Intrinsic] __spawn(body: shared () => void, name: __text): __thread {}
[__Intrinsic] __join(thread: __thread) {}
[__Intrinsic] __is_caller(thread: __thread): bool {}
[__Intrinsic] __exit(status: int) {}
[__Intrinsic] __print(stream: int, text: __text) {}
[__Intrinsic] __choose(count: int): int {}
[__Intrinsic] __timer_new(milliseconds: ulong): __timer {}
[__Intrinsic] __timer_fired(timer: __timer): bool {}
[__Intrinsic] __timer_before(a: __timer, b: __timer): bool {}
[__Intrinsic] __any_clock(): bool {}
[__Intrinsic] __sleep(timer: __timer) {}
[__Intrinsic] __now(): ulong {}
[__Intrinsic] __cpus(physical: bool): ulong {}
[__Intrinsic] __entropy(): ulong {}
[__Intrinsic] __simulated(): bool {}
[__Intrinsic] __argument_size(): ulong {}
[__Intrinsic] __argument(index: ulong): __text {}
[__Intrinsic] __stack_size(bytes: ulong) {}
[__Intrinsic] __fiber_new(body: () => void, name: __text): __fiber {}
[__Intrinsic] __fiber_resume(fiber: __fiber): bool {}
[__Intrinsic] __fiber_suspend() {}
[__Intrinsic] __fiber_awaits<T>(fiber: __fiber, awaited: T, marks: int) {}
