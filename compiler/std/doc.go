// Package std holds Pepper's standard library, written in Pepper on the kernel
// (packages ir and sched), so that the checker and built programs share it.
//
// The files in prelude are always loaded. Every other folder is a module, whose
// module.pep lists its exports. Library files see each other's unexported names,
// and programs see only the exported ones. Internal names start with "_".
// A file may import one file of another module by its path, which loads only that:
// async takes os/time.pep so, since the rest of os would bring in all of io.
//
// # Conventions
//
// Only the library may use these. It is exempt from the rules on the fields of a
// [Shared] struct and on the type of a [ThreadLocal] variable.
//
//   - [__Intrinsic] declares an ir.Intrinsic, or a function that lowering expands.
//     They are called like any function: lowering adds the reference counting,
//     picks AtomicReplace to store a reference, and releases a kernel object's
//     contents when the struct that owns it dies. __buffer_resize and
//     __buffer_copy are raw, and count nothing.
//   - [__Builtin] declares an opaque type. A string literal converts to __text,
//     which is the type of _text, the one field of String and StringConstant.
//   - __uses("Type.method" or "function"), and tests of a type such as __is_shared<T>(),
//     __is_integer<T>() and __is_pointer<T>(), are decided at compile time, and are
//     the whole condition of an if. __uses tells whether the program reaches that
//     library function.
//   - [__Assumes("text")] lists an assumption in the verdict on a program that
//     reaches the function.
//   - [__Public] lets programs use a name that starts with "_", as the official
//     library does.
//   - [__Erasable] on a field with no initialiser leaves it out of a program that
//     never reaches a use of it.
//   - In module _libc, _c_SYMBOL is the model of the C function SYMBOL.
//   - [__SharedOnly("message")] on a method is an error unless the struct's type
//     arguments are thread-safe; [__StructOnly("message")] on a generic struct,
//     unless they are structs.
//   - [__Fresh] makes a function's result a new value for the confinement rules.
//   - [__Sealed] says that a function never calls the program's code, so that the
//     search for lock orders need not follow it.
//   - [__Adapter] says that a method keeps its arguments only in its result, so
//     that a lock body may lend it a closure.
//   - [__Exit] on a [Value] [Isolated] guard has its exit method called when the
//     with block ends. A destructor would make the guard a counted object.
//   - __once(closure) makes a closure that must be called exactly once. It owns its
//     captures and is not counted, so neither is what holds it.
//
// A panic in the library is reported at the innermost call from the program.
//
// # Waiting in tasks
//
// The task runtime is in module async, on fibers. Code for tasks sits behind
// __uses("run_with"), so other programs do not pay for it. A type whose calls
// must park a task but block a thread keeps its state in a cell, with a field
// `parked: _Parked` from _new_parked(), and uses these, which need no such test:
//
//	_wait_until(cell, queue, timer, interruptible, ready: (S) => bool): _Waited
//	_signal(cell, state.parked, queue, all): _Letter
//	_wake(letters), _wake_later(letters)
//	_in_task(): bool
//
// A call tries its action without waiting. If that fails it calls _wait_until,
// and on Ready tries again. The queue is 0 or 1, and the timer, which may be null,
// is the call's own limit. An interruptible wait also ends on a cancel or an
// enclosing timeout; the results are Cancelled and TimedOut. The wait passes no
// views, and ready must change nothing.
//
// An action that may have made ready true calls _signal, and hands the result to
// _wake after it leaves. _wake_later is for outside events such as sockets, which
// a worker notices when it is idle, or now and then. Any thread may do either, so
// a thread that polls real sockets wakes a task just by signalling its cell.
//
// async/kernel.pep names the roles, orders and marks that actions pass to the kernel.
// Where the official runtime appears to mishandle a call, the library does the right
// thing and tells the checker, by __hazard or __observe. Before a task parks, __trace
// tells a tracer what __fiber_awaits does not.
//
// # The loose build
//
// Package explore/loose compiles a program a second time, with __loose() true. Like __uses, that is
// the whole condition of an if. The code behind it, in the files loose.pep, bag.pep and vigil.pep,
// must give every real run a like one, so a change to how a call waits is made in both branches.
// __acts tells the search how an action uses its cell (ir.Manner).
//
// # Support functions
//
// The compiler's desugaring may call these, besides print, to_string and hash:
//
//	__string(text: __text): String               a new String
//	__format_integer<T>(value: T, kind: byte, plus: bool): String
//	                                             kind is one of d x X b o
//	__format_float(value: double, precision: int, plus: bool): String
//	__pad(text: String, width: ulong, align: byte, fill: String): String
//	                                             align is one of < > ^
//	__pad_zeros(text: String, width: ulong): String
//	                                             zeros go after the sign
//	__hash_mix(seed: u64, part: u64): u64        folds one part into a hash
//	__arguments(): String[]                      the argument of main
//	__run_panic_hook(message: __text, location: __text)
//	                                             before a failure, if set_panic_hook is used
//	__overflows<T>(operation: __text, x: T, y: T): bool
//	                                             likewise, before checked arithmetic
//
// The generic to_string calls its argument's to_string method. The generic hash
// covers integers and identity, with overrides and overloads for bool, floats,
// strings, arrays and bit sets. The compiler derives both for tuples, and hash
// for enums, [Value] structs and [Equatable] types.
//
// # Canonical state
//
// The checker compares memory, so equal contents must mean equal memory. No type
// keeps a version number, a stale slot or, while it is short, an offset. Calls
// take as few kernel steps as their meaning allows.
package std

import "embed"

// Files is the library's source, with one folder for each module.
//
//go:embed */*.pep
var Files embed.FS
