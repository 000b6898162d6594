# Raw pointers. A pointer knows the memory that it points into, so every access is
# checked: what C leaves undefined is a panic, and what we cannot follow ends the run as
# __unmodelled. A pointer into a String or an Array holds that object, so the checker
# notices, as for any value that is not thread-safe, when two threads can reach it.
#
# The compiler writes the conversions, and takes a pointer for thread-safe if T is.

[__Intrinsic] __unmodelled(reason: __text) {}
[__Intrinsic] export __caller_location(): __ptr<char> {}
[__Intrinsic] export unsafe_cast<T, TFrom>(value: TFrom): T {}

[Value]
export struct __ptr<T> {
    var _memory: _Memory;
    var _literal: __text; # what it points into, if _is_literal
    var _is_literal: bool;
    var _offset: long;    # in bytes; with neither of the above, an address

    [](index: long): T {
        var at = _offset + index * _stride<T>();
        if (_memory is _Elements<T>(own)) {
            if (at % _stride<T>() == 0 && !own.is_spare(at + _stride<T>())) { return own.array[_span(at, _stride<T>()) / _stride<T>()]; }
        }
        if (__is_scalar<T>()) {
            return _from_bits<T>(_load(at, sizeof<T>()));
        } else {
            if (__is_pointer<T>()) {
                if (_is_real()) { return __pointer_at<void>(_load(at, 8)); }
            }
            return _take(at, _stride<T>()).value<T>();
        }
    }

    [](index: long, value: T): T {
        var at = _offset + index * _stride<T>();
        if (_memory is _Elements<T>(own)) {
            if (at % _stride<T>() == 0 && !own.is_spare(at + _stride<T>())) { return own.array[_span(at, _stride<T>()) / _stride<T>()] = value; }
        }
        if (__is_scalar<T>()) {
            _store(at, sizeof<T>(), _to_bits(value));
        } else {
            if (__is_pointer<T>()) {
                if (_is_real()) {
                    _store(at, 8, value._address());
                    return value;
                }
            }
            _put(at, _boxed(value));
        }
        return value;
    }

    +(n: long): __ptr<T> {
        var moved = this;
        moved._offset += n * _stride<T>();
        return moved;
    }

    -(n: long): __ptr<T> { return this + -n; }
    +=(n: long) { _offset += n * _stride<T>(); }
    -=(n: long) { _offset -= n * _stride<T>(); }
    ++() { _offset += _stride<T>(); }
    --() { _offset -= _stride<T>(); }

    ==(other: __ptr<void>): bool {
        if (__uses("__foreign")) {
            if (!__simulated() && _is_address() != other._is_address() && this && other) { return _address() == other._address(); }
        }
        return _offset == other._offset && _beside(other);
    }

    ==(address: long): bool { return _is_address() && _offset == address; }
    !!(): bool { return !_is_address() || _offset != 0; }

    _is_address(): bool { return _memory === __null && !_is_literal; }

    # Whether both point into the same memory.
    _beside(other: __ptr<void>): bool {
        if (_memory !== __null && other._memory !== __null) { return _memory.is(other._memory); }
        return _memory === other._memory && _is_literal == other._is_literal && __text_equal(_literal, other._literal);
    }

    # Whether it is an address that C may know.
    _is_real(): bool {
        if (__uses("__foreign")) { return _is_address() && !__simulated(); } else { return false; }
    }

    _address(): long {
        if (__uses("__foreign")) {
            if (!__simulated() && !_is_address()) { return _offset + (_is_literal ? __foreign_literal(_literal) : _memory.address()); }
        }
        if (!_is_address()) { __unmodelled("the program takes the address of memory as a number, which differs from run to run"); }
        return _offset;
    }

    # Returns at, having checked that size bytes from there may be used.
    _span(at: long, size: ulong): ulong {
        if (_is_address()) {
            if (_offset == 0 || at >= 0 && at < 4096) { __fail("access through a null pointer"); }
            if (_is_real()) { return at; }
            __unmodelled("the program uses memory at an address that it made from a number");
        }
        var extent = _is_literal ? __text_size(_literal) + 1 : _memory.extent();
        if (at < 0 || at > extent || size > extent - at) {
            __fail($"pointer access out of bounds: {size} bytes at offset {at} of {extent}"._text);
        }
        return at;
    }

    _load(at: long, width: ulong): ulong {
        var start = _span(at, width);
        if (__uses("__foreign")) {
            if (_is_address()) { return __foreign_load(at, width); }
        }
        return _is_literal ? _load_text(_literal, start, width) : _memory.load(start, width);
    }

    _store(at: long, width: ulong, bits: ulong) {
        var start = _span(at, width);
        if (_is_literal) { __fail("write through a pointer to a string literal"); }
        if (__uses("__foreign")) {
            if (_is_address()) {
                __foreign_store(at, width, bits);
                return;
            }
        }
        _memory.store(start, width, bits);
    }

    _byte(index: long): byte { return _load(_offset + index, 1); }

    _take(at: long, size: ulong): _Cells {
        var start = _span(at, size);
        if (_memory is _Allocation(memory)) { return memory.take(start, size); }
        var run = _Cells();
        for (var i in 0..size) { run.cells.append(_load(at + i, 1)); }
        return run;
    }

    _put(at: long, run: _Cells) {
        var start = _span(at, run.cells.count);
        if (_memory is _Allocation(memory)) {
            memory.put(start, run);
        } else {
            for (var i in 0..run.cells.count) { _store(at + i, 1, run.byte_at(i)); }
        }
    }

    _text(size: ulong): __text {
        if (size == 0) { return ""; }
        var start = _span(_offset, size);
        if (_memory is _Elements<byte>(own)) {
            if (!own.is_spare(start + size)) { return __text_of_bytes(own.array._items, start, start + size); }
        }
        if (__uses("__foreign")) {
            if (_is_address()) { return __foreign_text(start, size); }
        }
        var whole = _literal;
        if (_memory is _Characters(own)) { whole = own.string._text; }
        if (start + size <= __text_size(whole)) { return __text_slice(whole, start, start + size); }
        var (run, bytes) = (_take(_offset, size), Array<byte>());
        for (var i in 0..size) { bytes.append(run.byte_at(i)); }
        return __text_of_bytes(bytes._items, 0, size);
    }

    # The text before the first zero byte.
    _c_text(): __text {
        var size: ulong = 0;
        if (_is_literal && _span(_offset, 1) == 0 && __text_find(_literal, "\0", 0) < 0) { return _literal; }
        while (_byte(size) != 0) { size++; }
        return _text(size);
    }
}

_stride<T>(): long { return sizeof<T>() == 0 ? 1 : sizeof<T>(); }

_reinterpreted() { __unmodelled("the program reads or writes a value through a pointer to another type, and only numbers can be taken apart into bytes"); }

_pointer_to<T>(memory: _Memory): __ptr<T> {
    var made: __ptr<T>;
    made._memory = memory;
    return made;
}

__literal_pointer<T>(text: __text): __ptr<T> {
    var made: __ptr<T>;
    made._literal = text;
    made._is_literal = true;
    return made;
}

__pointer_at<T>(address: long): __ptr<T> {
    var made: __ptr<T>;
    made._offset = address;
    return made;
}

__cast_pointer<T, F>(from: __ptr<F>): __ptr<T> {
    var made = _pointer_to<T>(from._memory);
    made._literal = from._literal;
    made._is_literal = from._is_literal;
    made._offset = from._offset;
    return made;
}

# Equal pointers have equal offsets, and nothing else of theirs has a lasting identity.
__hash_pointer<T>(pointer: __ptr<T>): u64 {
    if (__uses("__foreign")) {
        if (!__simulated()) { return hash(pointer._address()); }
    }
    return hash(pointer._offset);
}

# String(pointer), String(pointer, size) and String(pointer, size, length).
__string_at(text: __ptr<char>): String { return text ? __string(_frozen(text._c_text())) : String(); }
__string_at(text: __ptr<char>, size: ulong, length: ulong = 0): String { return __string(text._text(size)); }

export extend String {
    c_str(): __ptr<char> { return _pointer_to<char>(_Characters(this)); }

    # 0 if the bytes are not UTF-8.
    static length_of(text: __ptr<char>, size: ulong): ulong {
        var whole = __string_at(text, text ? size : 0);
        return _find_invalid(whole.bytes()) ? 0 : whole.length;
    }

    [__Public] static _from_bytes(bytes: u8[]): String { return _decode_lossy(bytes); }
}

export extend StringConstant {
    c_str(): __ptr<char> { return __literal_pointer<char>(_frozen(_text)); }
}

export extend Array<T> {
    data(): __ptr<T> { return this === __null || capacity == 0 ? __pointer_at<T>(0) : _pointer_to<T>(_Elements<T>(this)); }

    append_from(source: __ptr<T>, count: ulong) {
        if (count == 0) { return; }
        var start = source._span(source._offset, count * _stride<T>());
        if (source._memory is _Elements<T>(own)) {
            if (start % _stride<T>() == 0 && !own.is_spare(start + count * _stride<T>())) {
                _append_run(own.array, start / _stride<T>(), start / _stride<T>() + count);
                return;
            }
        }
        if (__is_byte<T>()) {
            __buffer_add_text(_items, source._text(count));
            _grew();
        } else {
            for (var i in 0..count) { append(source[i]); }
        }
    }

    [__Public] var _data: __ptr<T> { get { return data(); } }
    [__Public] _append_raw(source: __ptr<T>, count: ulong) { append_from(source, count); }

    # Raising it takes in the elements that a pointer wrote into the reserved room.
    [__Public] var _size: ulong {
        get { return count; }
        set { _Elements<T>(this).set_count(value); }
    }

    # Setting it ends the iterators and views.
    [__Public] var _version: ulong {
        get { return 0; }
        set { _stamp = __null; }
    }
}

export struct Handle<T> {
    var value: T { get; }
    var _close: (T) => void;
    var _owns: bool = true;

    construct(value: T, release: (T) => void) {
        this.value = value;
        _close = release;
    }

    destruct { release(); }

    is_owned(): bool { return _owns; }

    release() {
        if (_owns) { _close(detach()); }
    }

    detach(): T {
        _owns = false;
        return value;
    }
}

# The address by which C calls a function. A file that names it loads module _libc.
export __function_pointer<R>(f: shared () => R): __ptr<void> { return _entry_of((call) => __foreign_function0(call, f)); }
export __function_pointer<A, R>(f: shared (A) => R): __ptr<void> { return _entry_of((call) => __foreign_function1(call, f)); }
export __function_pointer<A, B, R>(f: shared (A, B) => R): __ptr<void> { return _entry_of((call) => __foreign_function2(call, f)); }
export __function_pointer<A, B, C, R>(f: shared (A, B, C) => R): __ptr<void> { return _entry_of((call) => __foreign_function3(call, f)); }
export __function_pointer<A, B, C, D, R>(f: shared (A, B, C, D) => R): __ptr<void> { return _entry_of((call) => __foreign_function4(call, f)); }
export __function_pointer<A, B, C, D, E, R>(f: shared (A, B, C, D, E) => R): __ptr<void> { return _entry_of((call) => __foreign_function5(call, f)); }
export __function_pointer<A, B, C, D, E, F, R>(f: shared (A, B, C, D, E, F) => R): __ptr<void> { return _entry_of((call) => __foreign_function6(call, f)); }
