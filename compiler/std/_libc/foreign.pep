# Real calls of C, for a run on OS threads. The compiler writes one as
# __foreign_result<R>(__foreign_with(__foreign(symbol, libraries), argument)).
#
# In a run that can make them, memory from malloc is real, and its pointers are plain
# addresses that nothing checks. Other pointers are turned into addresses as C needs them.

[__Intrinsic] __foreign_call(symbol: __text, libraries: __text, words: __buffer<ulong>, real: bool, errno: long, back: _Dispatcher): ulong {}
[__Intrinsic] __foreign_load(address: long, width: ulong): ulong {}
[__Intrinsic] __foreign_store(address: long, width: ulong, bits: ulong) {}
[__Intrinsic] __foreign_text(address: long, size: ulong): __text {}
[__Intrinsic] __foreign_address<T>(items: __buffer<T>): long {}
[__Intrinsic] __foreign_lend(text: __text): __text {}
[__Intrinsic] __foreign_lent(text: __text): long {}
[__Intrinsic] __foreign_literal(text: __text): long {}
[__Intrinsic] __foreign_slot<F>(function: F): long {}
[__Intrinsic] __foreign_entry(slot: long): long {}

type _Dispatcher = shared (long, long) => ulong;
type _Callback = shared (_Frame) => ulong;

struct _ForeignCall {
    var symbol: __text;
    var libraries: __text;
    var words: ulong[] = Array<ulong>(); # 16 integers, then 8 floats
    var integers: ulong;
    var floats: ulong;
    var lent: __ptr<void>[] = Array<__ptr<void>>();

    construct(symbol: __text, libraries: __text) {
        (this.symbol, this.libraries) = (symbol, libraries);
        words.resize(24, 0);
    }

    add(bits: ulong, is_float: bool = false): _ForeignCall {
        if (is_float ? floats == 8 : integers == 16) { __unmodelled("a C function is passed more than 16 integers or 8 floats"); }
        words[is_float ? 16 + floats++ : integers++] = bits;
        return this;
    }

    make(real: bool, errno: long): ulong {
        var back: _Dispatcher = __null;
        if (__uses("_register")) { back = (slot: long, frame: long) => _callback(slot)(_Frame(frame)); }
        return __foreign_call(symbol, libraries, words._items, real, errno, back);
    }
}

__foreign(symbol: __text, libraries: __text): _ForeignCall {
    if (__simulated()) {
        var advice = "supply a stand-in in a module found through -I, or under [Target(BuildOption(PEPCHECK))]";
        __unmodelled($"the program calls the C function '{__string(symbol)}', which is not modelled; {advice}"._text);
    }
    return _ForeignCall(symbol, libraries);
}

__foreign_with<T>(call: _ForeignCall, value: T): _ForeignCall {
    if (__is_pointer<T>()) { call.lent.append(value); }
    if (__is_float<T>()) { return call.add(_word_of(value), true); } else { return call.add(_word_of(value)); }
}

# An argument after the named ones of a variadic function.
__foreign_extra<T>(call: _ForeignCall, value: T): _ForeignCall {
    _allow_variadic();
    if (__is_float<T>()) { return __foreign_with(call, value as double); } else { return __foreign_with(call, value); }
}

[Target(OS(Mac) && Arch(aarch64))]
_allow_variadic() { __unmodelled("a variadic C function is called on Apple silicon, where its arguments go on the stack"); }
[Target(!OS(Mac) || !Arch(aarch64))]
_allow_variadic() {}

__foreign_extra(call: _ForeignCall, literal: String): _ForeignCall { return __foreign_extra(call, literal.c_str()); }

__foreign_result<R>(call: _ForeignCall): R {
    var word: ulong = 0;
    if (__is_float<R>()) { word = call.make(true, _errno()); } else { word = call.make(false, _errno()); }
    var result = __pointer_at<void>(word);
    for (var pointer in call.lent) {
        if (pointer._memory is _Characters(own)) {
            var offset = result._offset - __foreign_lent(own.string._text);
            if (result._is_address() && offset >= 0 && offset <= own.size) { result = pointer + (offset - pointer._offset); }
        }
    }
    for (var pointer in call.lent) {
        if (pointer._memory is _Characters(own)) { own.address(); } # which takes in what C wrote
    }
    if (__is_void<R>()) {
    } else if (__is_pointer<R>()) {
        return result;
    } else {
        return _value_of<R>(word);
    }
}

_word_of<T>(value: T): ulong {
    if (__is_pointer<T>()) {
        return value._address();
    } else if (__is_float<T>()) {
        return _to_bits(value);
    } else if (__is_scalar<T>()) {
        return value as long;
    } else {
        __unmodelled("C is passed a value that is neither a number nor a pointer");
        return 0;
    }
}

_value_of<T>(word: ulong): T {
    if (__is_pointer<T>()) {
        return __pointer_at<void>(word);
    } else if (__is_scalar<T>()) {
        return _from_bits<T>(word & (~(0 as ulong) >> (64 - 8 * sizeof<T>())));
    } else {
        __unmodelled("C gives a value that is neither a number nor a pointer to data");
        return __default<T>();
    }
}

_call_libc(symbol: __text, first: ulong, second: ulong = 0): __ptr<void> {
    return __pointer_at<void>(_ForeignCall(symbol, "").add(first).add(second).make(false, 0));
}

_tell_c_of_variable(name: String, value: String?) {
    var call = __foreign_with(_ForeignCall(value ? "setenv"._text : "unsetenv"._text, ""), name.c_str());
    if (value is Value(text)) { __foreign_with(call, text.c_str()).add(1); }
    __foreign_result<int>(call);
}

[ThreadLocal]
var _errno_place: int[];

_errno(): long { return _errno_pointer()._address(); }

_errno_pointer(): __ptr<int> {
    if (_errno_place === __null) { _errno_place = [0]; }
    return _errno_place.data();
}

_c___errno_location(): __ptr<void> { return _errno_pointer(); }
_c___error(): __ptr<void> { return _errno_pointer(); }

# The arguments that C has passed to a callback: 6 integers, then 6 floats.
struct _Frame {
    var integer: long;
    var real: long;

    construct(address: long) { (integer, real) = (address - 8, address + 40); }

    next<T>(): T {
        if (__is_float<T>()) { return _value_of<T>(__foreign_load(real += 8, 8)); } else { return _value_of<T>(__foreign_load(integer += 8, 8)); }
    }
}

struct _Callbacks { var by_slot: _Callback[] = Array<_Callback>(); }

const _callbacks = __cell_new(_Callbacks());

_callback(slot: long): _Callback {
    var found = __enter(_callbacks).by_slot[slot];
    __leave(_callbacks, 0);
    return found;
}

_register<F>(call: _ForeignCall, function: F, callback: _Callback): _ForeignCall {
    if (function === __null) { return call.add(0); }
    var slot = __foreign_slot(function);
    {
        var all = __enter(_callbacks).by_slot;
        if (all.count <= slot) { all.resize(slot + 1, __null); }
        all[slot] = callback;
    }
    __leave(_callbacks, 0);
    return call.add(__foreign_entry(slot));
}

_answer<R>(body: () => R): ulong {
    if (__is_void<R>()) {
        body();
        return 0;
    } else {
        if (__is_float<R>()) { __unmodelled("a Pepper function returns a float to C"); }
        return _word_of(body());
    }
}

__foreign_function0<R>(call: _ForeignCall, f: shared () => R): _ForeignCall {
    return _register(call, f, (frame: _Frame) => _answer<R>(() => f()));
}

__foreign_function1<A, R>(call: _ForeignCall, f: shared (A) => R): _ForeignCall {
    return _register(call, f, (frame: _Frame) => _answer<R>(() => f(frame.next<A>())));
}

__foreign_function2<A, B, R>(call: _ForeignCall, f: shared (A, B) => R): _ForeignCall {
    return _register(call, f, (frame: _Frame) => _answer<R>(() => f(frame.next<A>(), frame.next<B>())));
}

__foreign_function3<A, B, C, R>(call: _ForeignCall, f: shared (A, B, C) => R): _ForeignCall {
    return _register(call, f, (frame: _Frame) => _answer<R>(() => f(frame.next<A>(), frame.next<B>(), frame.next<C>())));
}

__foreign_function4<A, B, C, D, R>(call: _ForeignCall, f: shared (A, B, C, D) => R): _ForeignCall {
    return _register(call, f, (frame: _Frame) => _answer<R>(() => f(frame.next<A>(), frame.next<B>(), frame.next<C>(), frame.next<D>())));
}

__foreign_function5<A, B, C, D, E, R>(call: _ForeignCall, f: shared (A, B, C, D, E) => R): _ForeignCall {
    return _register(call, f, (frame: _Frame) => _answer<R>(() => f(frame.next<A>(), frame.next<B>(), frame.next<C>(), frame.next<D>(), frame.next<E>())));
}

__foreign_function6<A, B, C, D, E, F, R>(call: _ForeignCall, f: shared (A, B, C, D, E, F) => R): _ForeignCall {
    return _register(call, f, (frame: _Frame) => _answer<R>(() => f(frame.next<A>(), frame.next<B>(), frame.next<C>(), frame.next<D>(), frame.next<E>(), frame.next<F>())));
}

_entry_of(register: (_ForeignCall) => _ForeignCall): __ptr<void> {
    if (__simulated()) { __unmodelled("the program takes the address of a function, for C"); }
    return __pointer_at<void>(register(__foreign("", "")).words[0] as long);
}
