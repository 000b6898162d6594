# Result, Error and Optional.

export struct Error {
    var message: String;

    [Implicit]
    construct(message: String = "") { this.message = message; }
}

[Value]
export enum Result<TValue, TError = Error> {
    Ok(value: TValue),
    Err(error: TError),

    static ok(v: TValue): Result<TValue, TError> { return Result<TValue, TError>.Ok(v); }
    static err(e: TError): Result<TValue, TError> { return Result<TValue, TError>.Err(e); }

    is_ok(): bool { return this is Ok; }
    is_err(): bool { return this is Err; }

    value(): TValue {
        if (__uses("_record_error")) {
            if (this is Err(cause)) { _unless_injected(cause); }
        }
        if (this is Err) { __fail("Result.value on an Err value"); }
        if (__is_void<TValue>()) {
            return;
        } else {
            if (this is Ok(held)) { return held; }
        }
    }

    error(): TError {
        if (this is Err(held)) { return held; }
        __fail("Result.error on an Ok value");
    }

    ok_or(fallback: TValue): TValue {
        if (this is Ok(held)) { return held; }
        return fallback;
    }
}

[Value]
export enum Optional<T> {
    Empty,
    Value(value: T),

    is_value(): bool { return this is Value; }
    is_empty(): bool { return this is Empty; }
    !!(): bool { return this is Value; }

    value(): T {
        if (this is Value(held)) { return held; }
        __fail("Optional.value on an Empty optional");
    }

    value_or(fallback: T): T {
        if (this is Value(held)) { return held; }
        return fallback;
    }

    [Deprecated("use Optional.Value")]
    static some(value: T): Optional<T> { return Optional<T>.Value(value); }
    [Deprecated("use Optional.Empty")]
    static none(): Optional<T> { return Optional<T>.Empty; }
    [Deprecated("use is_value")]
    is_some(): bool { return this is Value; }
    [Deprecated("use is_empty")]
    is_none(): bool { return this is Empty; }
}

export extend Optional<T: Comparable> with Comparable {
    compare(other: Optional<T>): int {
        if (this.is_value() && other.is_value()) { return this.value().compare(other.value()); }
        return (this.is_value() as int) - (other.is_value() as int);
    }
}

# Fails in other words if the error comes from an injected fault, so that a search can excuse
# a test that unwraps it. Modules async and io have _is_injected.
_unless_injected<E>(error: E) {
    if (_is_injected(error)) { __fail("Result.value on an Err value, which a fault caused"); }
}

_some<T>(value: T): Optional<T> { return Optional<T>.Value(value); }
