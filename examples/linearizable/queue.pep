# linearize: verified --type Queue
# Michael and Scott's queue. The head is a node whose value has been taken. The
# tail may lag one node behind, and whoever notices moves it on.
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
        while (true) {
            var last = tail.load();
            var next = last.next.load();
            if (next !== __null) {
                tail.compare_exchange(last, next);
            } else if (last.next.compare_exchange(next, node)) {
                tail.compare_exchange(last, node);
                return;
            }
        }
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
