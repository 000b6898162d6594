# A chain along any link is freed without recursion, deeper than calls may nest.
[ThreadLocal] var freed: int = 0;

struct Node {
    var a: Node;
    var b: Node?;
    var c: Node;
    destruct { freed++; }
}

main() {
    var head: Node;
    for (var i in 0..400000) {
        var made = Node();
        match (i % 3) {
            0 => { made.a = head; }
            1 => { made.b = Optional<Node>.Value(head); }
            else => { made.c = head; }
        }
        head = made;
    }
    head = __null;
    print(freed); # out: 400000
}
---
# So is one with weak links back, and each node has expired when its destructor runs.
[ThreadLocal] var freed: int = 0;

struct Node {
    var next: Node;
    var own: Weak<Node>;
    destruct { if (own.expired()) { freed++; } }
}

main() {
    var head: Node;
    for (var _ in 0..270000) {
        var made = Node();
        made.own = Weak<Node>(made);
        made.next = head;
        head = made;
    }
    head = __null;
    print(freed); # out: 270000
}
---
# A tree dies depth first, last declared link first, and a kept subtree stays.
struct Tree {
    var name: String;
    var left: Tree;
    var middle: Tree;
    var right: Tree;
    construct(this.name = "", this.left = __null, this.middle = __null, this.right = __null) {}
    destruct { print(name); }
}

main() {
    var kept = Tree("kept");
    var watch = Weak<Tree>(kept);
    Tree("root", Tree("l", kept), Tree("m", right = Tree("mr")), Tree("r", Tree("rl"))); # out: root # out: r # out: rl # out: m # out: mr # out: l
    print(watch.expired()); # out: false # out: kept
}
---
# A chain of [Shared] objects, whose second half another thread frees.
import async;

const freed = async.Atomic<int>(0);

[Shared]
struct Node {
    const next: Node;
    construct(this.next = __null) {}
    destruct { if (next === __null) { freed.fetch_add(1); } }
}

chain(tail: Node, length: int): Node {
    for (var _ in 0..length) { tail = Node(tail); }
    return tail;
}

main() {
    var half = async.Atomic<Node>(chain(__null, 270000));
    chain(half.load(), 10);
    print(freed.load()); # out: 0
    async.Thread.spawn(() => half.store(__null)).join();
    print(freed.load()); # out: 1
}
