# linearize: not-linearizable --type Queue
# Michael and Scott's queue, but the tail moves before the node is linked. Until it
# is, the nodes behind it are out of reach, although their calls have returned.
import async;

[Shared]
struct Node {
    const value: int;
    const next: async.Atomic<Node>;

    construct(value: int) {
        this.value = value;
        next = async.Atomic<Node>();
    }
}

[Shared]
struct Queue {
    const head: async.Atomic<Node>;
    const tail: async.Atomic<Node>;

    construct() {
        var first = Node(0);
        head = async.Atomic<Node>(first);
        tail = async.Atomic<Node>(first);
    }

    enqueue(value: int) {
        var node = Node(value);
        tail.exchange(node).next.store(node);
    }

    dequeue(): Optional<int> {
        while (true) {
            var first = head.load();
            var next = first.next.load();
            if (next === __null) { return Optional<int>.Empty; }
            if (head.compare_exchange(first, next)) { return Optional<int>.Value(next.value); }
        }
    }
}
