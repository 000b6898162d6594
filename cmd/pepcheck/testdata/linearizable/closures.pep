# A constructor may take what cannot be compared by its contents.
# linearize: verified --type Memo(twice)
# linearize: verified --type Memo
# linearize: verified --type Memo(adding(3))
# linearize: not-linearizable --type LastResult(twice)
# linearize: not-linearizable --type LastResult
# linearize: verified --type Hooked --model channel
# linearize: verified --type Wrapped(async.Atomic<int>(5))
# linearize: rejected --type Wrapped
import async;

twice(n: int): int { return 2 * n; }
adding(amount: int): shared (int) => int { return (n) => n + amount; }

[Shared]
struct Memo {
    const _f: shared (int) => int;

    construct(f: shared (int) => int) { _f = f; }
    get(key: int): int { return _f(key); }
}

# It keeps the last key and its result, but not together.
[Shared]
struct LastResult {
    const _f: shared (int) => int;
    const _key = async.Atomic<int>(0);
    const _result = async.Atomic<int>(0);

    construct(f: shared (int) => int) { _f = f; }

    get(key: int): int {
        if (_key.load() != key) {
            _result.store(_f(key));
            _key.store(key);
        }
        return _result.load();
    }
}

[Shared]
struct Hooked {
    const _items: async.Channel<int>;
    const _on_send: shared () => void;

    construct(on_send: shared () => void, capacity: int) {
        _items = async.Channel<int>(capacity);
        _on_send = on_send;
    }

    try_send(item: int): bool { _on_send(); return _items.try_send(item); }
    try_receive(): Result<int> { return _items.try_receive(); }
}

[Shared]
struct Wrapped {
    const _total: async.Atomic<int>;

    construct(total: async.Atomic<int>) { _total = total; }
    next(): int { return _total.fetch_add(1); }
}
