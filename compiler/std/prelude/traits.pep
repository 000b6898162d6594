# The prelude's traits, apart from Iterator.

export trait ToString {
    to_string(): String;
}

export trait Comparable {
    compare(other: this): int;

    <(other: this): bool { return this.compare(other) < 0; }
    <=(other: this): bool { return this.compare(other) <= 0; }
    >(other: this): bool { return this.compare(other) > 0; }
    >=(other: this): bool { return this.compare(other) >= 0; }

    min(other: this): this { return this.compare(other) <= 0 ? this : other; }
    max(other: this): this { return this.compare(other) >= 0 ? this : other; }

    clamp(low: this, high: this): this {
        if (low.compare(high) > 0) { __fail("clamp range is empty"); }
        if (this.compare(low) < 0) { return low; }
        if (this.compare(high) > 0) { return high; }
        return this;
    }
}

export trait Copyable<T> {
    copy(): T;
}

export trait Iterable<T> {
    iterate(): Iterator<T>;
}

export trait Scoped<T> {
    enter(): T;
    exit();
}

extend Array<T> with Iterable<T>;
extend String with Iterable<String>;
extend HashMap<K, V> with Iterable<(K, V)>;
extend HashSet<K> with Iterable<K>;
