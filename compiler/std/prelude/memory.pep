# What a pointer can point into. The pointer has checked each position against the extent.

trait _Memory {
    extent(): ulong; # in bytes; panics if the memory may no longer be used
    load(at: ulong, width: ulong): ulong; # of up to 8 bytes, the lowest first
    store(at: ulong, width: ulong, bits: ulong);
    is(other: _Memory): bool;
    address(): long; # for C, in a run that can call it
}

[__Assumes("no pointer into a String or an Array is used after that is destroyed")]
_borrowed() {}

# Go frees an object after its last use, while C may still have its address. The target
# of a Weak is counted, and so its last use is where Pepper releases it.
_hold_until_released<T>(object: T) { Weak<T>(object); }

# A String's bytes, and a zero.
struct _Characters {
    const string: String;
    const size: ulong;

    construct(string: String) {
        _borrowed();
        this.string = string;
        size = string.size;
    }

    extent(): ulong {
        if (string.size != size) { __fail("use of a pointer into a String that has grown since"); }
        return size + 1;
    }

    load(at: ulong, width: ulong): ulong { return _load_text(string._text, at, width); }

    store(at: ulong, width: ulong, bits: ulong) {
        if (__uses("__foreign")) {
            if (!__simulated()) {
                __foreign_store(address() + (at as long), width, bits);
                address();
                return;
            }
        }
        var bytes = string.bytes();
        bytes.append(0);
        for (var i in 0..width) { bytes[at + i] = bits >> (8 * i); }
        if (bytes.pop() != 0) { __fail("write over the zero that ends a String"); }
        string._text = _string_of_bytes(bytes)._text;
    }

    is(other: _Memory): bool {
        if (other is _Characters(theirs)) { return theirs.string === string; }
        return false;
    }

    address(): long {
        if (__uses("__foreign")) {
            _hold_until_released(string);
            string._text = __foreign_lend(string._text);
            return __foreign_lent(string._text);
        } else {
            return 0;
        }
    }
}

extend _Characters with _Memory;

_load_text(text: __text, at: ulong, width: ulong): ulong {
    var bits: ulong = 0;
    for (var i in at..(at + width).min(__text_size(text))) { bits |= (__text_byte(text, i) as ulong) << (8 * (i - at)); }
    return bits;
}

struct _Elements<T> {
    const array: T[];
    const capacity: ulong;

    construct(array: T[]) {
        _borrowed();
        this.array = array;
        capacity = array.capacity;
    }

    extent(): ulong {
        if (array.capacity != capacity) { __fail("use of a pointer into an Array that has grown since"); }
        if (__uses("Array._size") && __is_scalar<T>()) { return capacity * _stride<T>(); } else { return used(); }
    }

    used(): ulong { return array.count * _stride<T>(); }

    # Whether a run of bytes with this end reaches into the reserved room. Only a program
    # that sets an Array's size has a use for that, and in any other it is out of bounds.
    is_spare(end: ulong): bool {
        if (__uses("Array._size") && __is_scalar<T>()) { return end > used(); } else { return false; }
    }

    set_count(count: ulong) {
        if (count > capacity) { __fail("an Array's size is set beyond its capacity"); }
        if (__is_scalar<T>()) {
            var added = Array<T>();
            for (var i in array.count..count) { added.append(_from_bits<T>(load(i * sizeof<T>(), sizeof<T>()))); }
            array.truncate(count);
            array.append_all(added);
        } else {
            __unmodelled("the program sets the size of an Array whose elements are not numbers");
        }
    }

    load(at: ulong, width: ulong): ulong {
        var bits: ulong = 0;
        for (var i in 0..width) { bits |= (read(at + i) as ulong) << (8 * i); }
        return bits;
    }

    store(at: ulong, width: ulong, bits: ulong) {
        for (var i in 0..width) { write(at + i, bits >> (8 * i)); }
    }

    read(at: ulong): byte {
        if (__uses("Array._size") && __is_scalar<T>()) {
            if (at >= used()) {
                var cell = at - used() < array._spare.count ? array._spare[at - used()] : _UNSET;
                if (cell == _UNSET) { __unmodelled("the program reads an Array's reserved room, where no pointer has written since its size last changed"); }
                return cell;
            }
        }
        if (__is_scalar<T>()) { return _to_bits(array[at / sizeof<T>()]) >> (at % sizeof<T>() * 8); } else { _reinterpreted(); }
    }

    write(at: ulong, value: byte) {
        if (__uses("Array._size") && __is_scalar<T>()) {
            if (at >= used()) {
                if (array._spare === __null) { array._spare = Array<u16>(); }
                while (array._spare.count <= at - used()) { array._spare.append(_UNSET); }
                array._spare[at - used()] = value;
                return;
            }
        }
        if (__is_scalar<T>()) {
            var (index, shift) = (at / sizeof<T>(), at % sizeof<T>() * 8);
            var others = _to_bits(array[index]) & ~((255 as ulong) << shift);
            array[index] = _from_bits<T>(others | ((value as ulong) << shift));
        } else {
            _reinterpreted();
        }
    }

    is(other: _Memory): bool {
        if (other is _Elements<T>(theirs)) { return theirs.array === array; }
        return false;
    }

    address(): long {
        if (__uses("__foreign")) {
            if (__is_scalar<T>()) {
                _hold_until_released(array);
                return __foreign_address(array._items);
            }
        }
        __unmodelled("C is given an Array whose elements are not numbers");
        return 0;
    }
}

extend _Elements<T> with _Memory;

# A cell of an allocation is a byte, or one of these.
const _UNSET = 256;
const _BOX_START = 257; # of a value that is no number, which is kept whole
const _BOX_REST = 258;

const _LARGEST_ALLOCATION = 268435456;

trait _AnyBox {}

[Shared]
struct _Box<T> {
    const value: T;

    construct(value: T) { this.value = value; }
}

extend _Box<T> with _AnyBox;

# The contents of an allocation, or a copy of a run of them.
struct _Cells {
    var cells: u16[] = Array<u16>();
    var boxes: _AnyBox[]; # by position; null until there is one

    byte_at(at: ulong): byte {
        if (cells[at] == _UNSET) { __fail("read of memory that was never written"); }
        if (cells[at] > _UNSET) { _reinterpreted(); }
        return cells[at];
    }

    box(at: ulong): _AnyBox { return cells[at] == _BOX_START ? boxes[at] : __null; }

    set(at: ulong, cell: u16, box: _AnyBox) {
        cells[at] = cell;
        if (boxes === __null && box !== __null) { boxes = Array<_AnyBox>(); }
        if (box !== __null && boxes.count <= at) { boxes.resize(at + 1, __null); }
        if (at < boxes.count) { boxes[at] = box; }
    }

    value<T>(): T {
        var whole = true;
        for (var i in 1..cells.count) { whole = whole && cells[i] == _BOX_REST; }
        if (whole) {
            if (__is_pointer<T>()) {
                if (box(0) is _Box<__ptr<void>>(kept)) { return kept.value; }
            } else {
                if (box(0) is _Box<T>(kept)) { return kept.value; }
            }
        }
        for (var i in 0..cells.count) {
            if (byte_at(i) != 0) { _reinterpreted(); }
        }
        return __default<T>();
    }
}

_filled(size: ulong, cell: u16): _Cells {
    var run = _Cells();
    run.cells.resize(size, cell);
    return run;
}

_boxed<T>(value: T): _Cells {
    var run = _filled(_stride<T>(), _BOX_REST);
    if (__is_pointer<T>()) {
        run.set(0, _BOX_START, _Box<__ptr<void>>(value));
    } else {
        # A box would release it when the memory goes, which C does not.
        if (__counted<T>()) { __unmodelled("the program keeps a value that has a destructor in raw memory"); }
        run.set(0, _BOX_START, _Box<T>(value));
    }
    return run;
}

struct _Block {
    var contents: _Cells; # null once it is freed
    var accesses: (start: ulong, end: ulong, writes: bool)[] = Array<(ulong, ulong, bool)>(); # those under way
}

# Memory from malloc, which any thread may have. An access takes two actions, which order
# nothing. So if nothing else orders two accesses, there is a schedule in which one
# begins while the other is under way, and that is reported as the data race that it is.
[Shared]
struct _Allocation {
    const size: ulong;
    const block: __cell<_Block>;

    [__Assumes("malloc never fails")]
    construct(size: ulong, cell: u16) {
        if (size > _LARGEST_ALLOCATION) { __unmodelled("the program allocates more than 256 MiB at once"); }
        var fresh = _Block();
        fresh.contents = _filled(size, cell);
        this.size = size;
        block = __cell_new(move(fresh));
    }

    # Returns inside the second action, which finish ends.
    [__Assumes("accesses to raw memory race only if they can overlap: a failed try_lock or compare_exchange orders them too")]
    access(at: ulong, width: ulong, writes: bool): _Block {
        var (ours, raced) = ((at, at + width, writes), false);
        {
            var accesses = __enter(block).accesses;
            for (var i in 0..accesses.count) {
                var (start, end, changes) = accesses[i];
                if ((writes || changes) && start < at + width && at < end) { raced = true; }
            }
            accesses.append(ours);
        }
        finish();
        if (raced) { __fail("data race: two threads use the same raw memory at once, and one of them writes"); }
        var state = __enter(block);
        state.accesses.remove_at(state.accesses.find(ours).value());
        return state;
    }

    finish() { __leave(block, 0); }

    # Ends an access that may have copied a box, whose object other threads can reach. A release (2)
    # has the checker refuse its use. Nothing acquires it, so it orders nothing either.
    finish_copy() { __leave(block, 2); }

    open(at: ulong, width: ulong, writes: bool): _Cells {
        var contents = access(at, width, writes).contents;
        if (contents === __null) {
            finish();
            __fail("use of memory after it was freed");
        }
        return contents;
    }

    extent(): ulong { return size; }

    load(at: ulong, width: ulong): ulong {
        var (bits, highest) = (0 as ulong, 0 as u16);
        {
            var cells = open(at, width, false).cells;
            for (var i in 0..width) {
                bits |= (cells[at + i] as ulong) << (8 * i);
                highest = highest.max(cells[at + i]);
            }
        }
        finish();
        if (highest > 255) { _filled(1, highest).byte_at(0); } # which says what is there instead of a byte
        return bits;
    }

    store(at: ulong, width: ulong, bits: ulong) {
        {
            var contents = open(at, width, true);
            for (var i in 0..width) { contents.set(at + i, (bits >> (8 * i)) & 255, __null); }
        }
        finish();
    }

    take(at: ulong, width: ulong): _Cells {
        var run = _filled(width, 0);
        _copy_cells(run, 0, open(at, width, false), at, width);
        finish_copy();
        return run;
    }

    put(at: ulong, run: _Cells) {
        _copy_cells(open(at, run.cells.count, true), at, run, 0, run.cells.count);
        finish_copy();
    }

    free() {
        var contents: _Cells;
        {
            var state = access(0, size.max(1), true);
            contents = state.contents;
            state.contents = __null;
        }
        finish();
        if (contents === __null) { __fail("memory is freed twice"); }
    }

    is(other: _Memory): bool { return other === this; }
    address(): long { return 0; } # a run that can call C has none of these
}

extend _Allocation with _Memory;

_copy_cells(target: _Cells, to: ulong, source: _Cells, start: ulong, count: ulong) {
    for (var i in 0..count) { target.set(to + i, source.cells[start + i], source.box(start + i)); }
}

_allocate(size: ulong, cell: u16): __ptr<void> {
    if (__uses("__foreign")) {
        if (!__simulated()) { return _call_libc("calloc", size, 1); }
    }
    return _pointer_to<void>(_Allocation(size, cell));
}

_release(pointer: __ptr<void>) {
    if (__uses("__foreign")) {
        if (pointer._is_real()) {
            _call_libc("free", pointer._offset);
            return;
        }
    }
    if (pointer) { _owned(pointer).free(); }
}

# The allocation that a pointer may be freed as.
_owned(pointer: __ptr<void>): _Allocation {
    if (pointer._is_address()) { pointer._span(pointer._offset, 0); }
    if (pointer._memory is _Allocation(memory)) {
        if (pointer._offset == 0) { return memory; }
    }
    __fail("free of a pointer that malloc did not return");
}

_reallocate(old: __ptr<void>, size: ulong, cell: u16): __ptr<void> {
    if (__uses("__foreign")) {
        if (old._is_real()) { return _call_libc("realloc", old._offset, size); }
    }
    var moved = _allocate(size, cell);
    if (old) { _move_bytes(moved, old, size.min(_owned(old).size)); }
    _release(old);
    return moved;
}

_move_bytes(target: __ptr<void>, source: __ptr<void>, size: ulong) {
    if (size > 0) { target._put(target._offset, source._take(source._offset, size)); }
}

# A number's bytes, as a little-endian machine has them.

_to_bits<T>(value: T): ulong {
    if (__is_float<T>()) {
        return sizeof<T>() == 8 ? __float_bits(value) : _single_bits(value);
    } else {
        return _bits(value);
    }
}

_from_bits<T>(bits: ulong): T {
    if (__is_float<T>()) {
        return sizeof<T>() == 8 ? __float_of_bits(bits) : _single_of_bits(bits);
    } else {
        return bits;
    }
}

__same_bits<T, F>(value: F): T { return _from_bits<T>(_to_bits(value)); }

# A float is a double whose exponent is 896 less, and whose last 29 bits are missing.
_single_bits(value: double): ulong {
    var bits = __float_bits(value);
    var (sign, exponent) = (bits >> 63 << 31, (bits >> 52) & 2047);
    if (exponent <= 896) { return sign | ((__float_of_bits(bits << 1 >> 1) * 2.0 ** 149) as ulong); }
    return sign | ((exponent - 896).min(255) << 23) | ((bits >> 29) & 0x7fffff);
}

_single_of_bits(bits: ulong): double {
    var (sign, exponent, fraction) = (bits >> 31 << 63, (bits >> 23) & 255, bits & 0x7fffff);
    if (exponent == 0) { return __float_of_bits(sign | __float_bits(fraction * 2.0 ** -149)); }
    return __float_of_bits(sign | ((exponent == 255 ? 2047 : exponent + 896) << 52) | (fraction << 29));
}
