# Weak: a reference that does not keep its target alive.

export struct Weak<T> {
    const _target: __weak<T>;

    construct(target: T) { _target = __weak_new(target); }

    expired(): bool { return __weak_expired(_target); }
    enter(): T { return __weak_upgrade(_target); }
    exit() {}
}
