# linearize: verified --type Stack
# linearize: verified --type Stack --model stack
# linearize: not-linearizable --type Stack --model queue
# Treiber's stack. Nodes never change, so a push or a pop takes effect in its one
# successful compare_exchange.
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
        while (true) {
            var old = top.load();
            if (old === __null) { return Optional<int>.Empty; }
            if (top.compare_exchange(old, old.below)) { return Optional<int>.Value(old.value); }
        }
    }
}
