# A reference that is copied out of a large locked value makes its object shared, although the value is unchanged.
# outcomes: 0 1, 1 0
import async;

const x = async.Atomic<int>(0);

[Shared]
struct Node {
    const n: async.Atomic<int>;
    construct() { n = async.Atomic<int>(0); }
}

struct Shelf {
    var node: Node = Node();
    var padding: Array<long> = Array<long>();
}

const shelf = async.Mutex<Shelf>(Shelf());

work() {
    var node: Node;
    with (var s = shelf.lock()) { node = s.node; }
    x.load();
    print(node.n.fetch_add(1));
}

main() {
    with (var s = shelf.lock()) { s.padding.resize(200, 0); }
    var other = async.Thread.spawn(work);
    work();
    other.join();
}
