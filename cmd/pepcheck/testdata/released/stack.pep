# linearize: not-linearizable --type Stack
# Treiber's stack with a pop that stores where it should compare: it can undo a
# push, or give a value that another pop gives too.
import async;

[Shared]
struct Node {
    const value: int;
    const below: Node;

    construct(value: int, below: Node) {
        this.value = value;
        this.below = below;
    }
}

[Shared]
struct Stack {
    const top: async.Atomic<Node>;

    construct() { top = async.Atomic<Node>(); }

    push(value: int) {
        while (true) {
            var old = top.load();
            if (top.compare_exchange(old, Node(value, old))) { return; }
        }
    }

    pop(): Optional<int> {
        var old = top.load();
        if (old === __null) { return Optional<int>.Empty; }
        top.store(old.below);
        return Optional<int>.Value(old.value);
    }
}
