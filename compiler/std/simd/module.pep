# Vectors and masks, computed one lane at a time. A lane count is a type of the prelude.

export trait Lane {}
export trait IntegerLane {}
export trait FloatLane {}

export extend byte with Lane, IntegerLane;
export extend char with Lane, IntegerLane;
export extend short with Lane, IntegerLane;
export extend ushort with Lane, IntegerLane;
export extend int with Lane, IntegerLane;
export extend uint with Lane, IntegerLane;
export extend long with Lane, IntegerLane;
export extend ulong with Lane, IntegerLane;
export extend float with Lane, FloatLane;
export extend double with Lane, FloatLane;

[Value]
export struct Vector<T: Lane, N> {
    var _bytes: __text; # little-endian; those that are missing are zero

    construct() {}
    construct(value: T) { _bytes = _from((i) => value)._bytes; }

    static load(pointer: __ptr<T>): Vector<T, N> { return _from((i) => pointer[i]); }

    static load(array: T[], index: ulong): Vector<T, N> {
        _check_span(array, index);
        return _from((i) => array[index + i]);
    }

    store(pointer: __ptr<T>) {
        for (var i in 0..N.lanes()) { pointer[i] = this[i]; }
    }

    store(array: T[], index: ulong) {
        _check_span(array, index);
        for (var i in 0..N.lanes()) { array[index + i] = this[i]; }
    }

    [__Assumes("the pointers of aligned vector accesses are aligned")]
    static load_aligned(pointer: __ptr<T>): Vector<T, N> { return load(pointer); }

    [__Assumes("the pointers of aligned vector accesses are aligned")]
    store_aligned(pointer: __ptr<T>) { store(pointer); }

    var count: int { get { return N.lanes(); } }

    [](index: ulong): T {
        _check_lane<N>(index, "vector");
        return _from_bits<T>(_load_text(_bytes, index * sizeof<T>(), sizeof<T>()));
    }

    [](index: ulong, value: T): T {
        _check_lane<N>(index, "vector");
        var old = this;
        _bytes = _from((i) => i == index ? value : old[i])._bytes;
        return value;
    }

    +(other: Vector<T, N>): Vector<T, N> { return _zip(other, (a, b) => _plus(a, b)); }
    +(other: T): Vector<T, N> { return this + Vector<T, N>(other); }
    -(other: Vector<T, N>): Vector<T, N> { return _zip(other, (a, b) => _minus(a, b)); }
    -(other: T): Vector<T, N> { return this - Vector<T, N>(other); }
    *(other: Vector<T, N>): Vector<T, N> { return _zip(other, (a, b) => _times(a, b)); }
    *(other: T): Vector<T, N> { return this * Vector<T, N>(other); }
    -(): Vector<T, N> { return _map((a) => _times<T>(a, -1)); }

    ==(other: Vector<T, N>): bool { return equal(other).all(); }
    !=(other: Vector<T, N>): bool { return !equal(other).all(); }

    equal(other: Vector<T, N>): Mask<N> { return _test(other, (a, b) => a == b); }
    equal(other: T): Mask<N> { return equal(Vector<T, N>(other)); }
    not_equal(other: Vector<T, N>): Mask<N> { return _test(other, (a, b) => a != b); }
    not_equal(other: T): Mask<N> { return not_equal(Vector<T, N>(other)); }
    less(other: Vector<T, N>): Mask<N> { return _test(other, (a, b) => a < b); }
    less(other: T): Mask<N> { return less(Vector<T, N>(other)); }
    less_equal(other: Vector<T, N>): Mask<N> { return _test(other, (a, b) => a <= b); }
    less_equal(other: T): Mask<N> { return less_equal(Vector<T, N>(other)); }
    greater(other: Vector<T, N>): Mask<N> { return _test(other, (a, b) => a > b); }
    greater(other: T): Mask<N> { return greater(Vector<T, N>(other)); }
    greater_equal(other: Vector<T, N>): Mask<N> { return _test(other, (a, b) => a >= b); }
    greater_equal(other: T): Mask<N> { return greater_equal(Vector<T, N>(other)); }

    min(other: Vector<T, N>): Vector<T, N> { return _zip(other, (a, b) => a.min(b)); }
    max(other: Vector<T, N>): Vector<T, N> { return _zip(other, (a, b) => a.max(b)); }
    abs(): Vector<T, N> { return _map((a) => _magnitude_of(a)); }

    sum(): T { return _fold((a, b) => _plus(a, b)); }
    minimum(): T { return _fold((a, b) => a.min(b)); }
    maximum(): T { return _fold((a, b) => a.max(b)); }

    shuffle(indices: Vector<int, N>): Vector<T, N> { return _pick(this, (i) => (indices[i] as ulong) % N.lanes()); }
    reverse(): Vector<T, N> { return _pick(this, (i) => N.lanes() - 1 - i); }
    interleave_low(other: Vector<T, N>): Vector<T, N> { return _interleave(other, 0); }
    interleave_high(other: Vector<T, N>): Vector<T, N> { return _interleave(other, N.lanes()); }

    convert<U: Lane>(): Vector<U, N> {
        var lanes = this;
        return Vector<U, N>._from((i) => _converted<U>(lanes[i]));
    }

    reinterpret<U: Lane, M>(): Vector<U, M> {
        if (sizeof<U>() * M.lanes() != sizeof<T>() * N.lanes()) { __fail("a vector is reinterpreted as one of another size"); }
        var made = Vector<U, M>();
        made._bytes = _bytes;
        return made;
    }

    static _from(lane: (ulong) => T): Vector<T, N> {
        var (made, bytes) = (Vector<T, N>(), Array<u8>());
        for (var i in 0..N.lanes()) {
            var bits = _to_bits(lane(i));
            for (var at in 0..sizeof<T>()) { bytes.append(bits >> (8 * at)); }
        }
        made._bytes = __text_of_bytes(bytes._items, 0, bytes.count);
        return made;
    }

    static _pick(source: Vector<T, N>, place: (ulong) => ulong): Vector<T, N> { return _from((i) => source[place(i)]); }

    static _check_span(array: T[], index: ulong) {
        if (index.saturating_add(N.lanes()) > array.count) {
            __fail($"vector access of {N.lanes()} elements at index {index} is out of bounds for an array of {array.count}"._text);
        }
    }

    _map(f: (T) => T): Vector<T, N> { return _zip(this, (a, b) => f(a)); }

    _zip(other: Vector<T, N>, f: (T, T) => T): Vector<T, N> {
        var lanes = this;
        return _from((i) => f(lanes[i], other[i]));
    }

    _interleave(other: Vector<T, N>, start: ulong): Vector<T, N> {
        var lanes = this;
        return _from((i) => ((start + i) % 2 == 0 ? lanes : other)[(start + i) / 2]);
    }

    _test(other: Vector<T, N>, holds: (T, T) => bool): Mask<N> {
        var bits: ulong = 0;
        for (var i in 0..N.lanes()) { bits |= (holds(this[i], other[i]) as ulong) << i; }
        return Mask<N>._of(bits);
    }

    _fold(f: (T, T) => T): T {
        var total = this[0];
        for (var i in 1..N.lanes()) { total = f(total, this[i]); }
        return total;
    }

    /(other: Vector<T, N>): Vector<T, N> { return _zip(other, (a, b) => a / b); }
    /(other: T): Vector<T, N> { return this / Vector<T, N>(other); }
    %(other: Vector<T, N>): Vector<T, N> { return _zip(other, (a, b) => a % b); }
    %(other: T): Vector<T, N> { return this % Vector<T, N>(other); }
}

export extend Vector<T: IntegerLane, N> {
    &(other: Vector<T, N>): Vector<T, N> { return _zip(other, (a, b) => a & b); }
    &(other: T): Vector<T, N> { return this & Vector<T, N>(other); }
    |(other: Vector<T, N>): Vector<T, N> { return _zip(other, (a, b) => a | b); }
    |(other: T): Vector<T, N> { return this | Vector<T, N>(other); }
    ^(other: Vector<T, N>): Vector<T, N> { return _zip(other, (a, b) => a ^ b); }
    ^(other: T): Vector<T, N> { return this ^ Vector<T, N>(other); }
    ~(): Vector<T, N> { return _map((a) => ~a); }

    <<(count: int): Vector<T, N> { return _map((a) => (_to_bits(a) << _shift<T>(count)) as T); }
    >>(count: int): Vector<T, N> { return _map((a) => a >> _shift<T>(count)); }
    rotate_left(count: int): Vector<T, N> { return _map((a) => a.rotate_left(count)); }
    rotate_right(count: int): Vector<T, N> { return _map((a) => a.rotate_right(count)); }
}

export extend Vector<T: FloatLane, N> {
    square_root(): Vector<T, N> { return _map((a) => a.square_root()); }
    floor(): Vector<T, N> { return _map((a) => a.floor()); }
    ceiling(): Vector<T, N> { return _map((a) => a.ceiling()); }
}

[Value]
export struct Mask<N> {
    var _set: ulong;

    construct() {}
    construct(value: bool) { _set = value ? _every() : 0; }

    var count: int { get { return N.lanes(); } }

    [](index: ulong): bool {
        _check_lane<N>(index, "mask");
        return ((_set >> index) & 1) == 1;
    }

    any(): bool { return _set != 0; }
    all(): bool { return _set == _every(); }
    to_bits(): ulong { return _set; }

    &(other: Mask<N>): Mask<N> { return _of(_set & other._set); }
    |(other: Mask<N>): Mask<N> { return _of(_set | other._set); }
    ^(other: Mask<N>): Mask<N> { return _of(_set ^ other._set); }
    ~(): Mask<N> { return _of(_set ^ _every()); }

    select<T: Lane>(if_true: Vector<T, N>, if_false: Vector<T, N>): Vector<T, N> {
        var mask = this;
        return Vector<T, N>._from((i) => mask[i] ? if_true[i] : if_false[i]);
    }

    static _every(): ulong { return ~(0 as ulong) >> (64 - N.lanes()); }

    static _of(set: ulong): Mask<N> {
        var made = Mask<N>();
        made._set = set;
        return made;
    }
}

_check_lane<N>(index: ulong, of: String) {
    if (index >= N.lanes()) { __fail($"lane index {index} is out of range for a {of} of {N.lanes()} lanes"._text); }
}

_shift<T>(count: int): int {
    if (count < 0 || count >= 8 * sizeof<T>()) { __fail($"shift count {count} is out of range for {8 * sizeof<T>()}-bit vector lanes"._text); }
    return count;
}

# Integer lanes wrap around.
_plus<T>(a: T, b: T): T { if (__is_float<T>()) { return a + b; } else { return a.wrapping_add(b); } }
_minus<T>(a: T, b: T): T { if (__is_float<T>()) { return a - b; } else { return a.wrapping_sub(b); } }
_times<T>(a: T, b: T): T { if (__is_float<T>()) { return a * b; } else { return a.wrapping_mul(b); } }
_magnitude_of<T>(a: T): T { if (__is_float<T>()) { return a.abs(); } else { return 0 > a ? _minus<T>(0, a) : a; } }

# From a float to an integer it saturates.
_converted<U, T>(lane: T): U {
    if (__is_float<T>()) {
        if (__is_float<U>()) {
        } else {
            var ones = _from_bits<U>(~(0 as ulong));
            var most = ones > 0 ? ones : _from_bits<U>(_to_bits(ones) >> 1);
            if (lane.is_nan()) { return 0; }
            if (lane >= (most as T)) { return most; }
            if (lane <= (((~most) as U) as T)) { return ~most; }
        }
    }
    return lane as U;
}
