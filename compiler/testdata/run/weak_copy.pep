# Weak references and deep copies.

trait Named { name(): String; }

struct Node {
    var text: String;
    var parent: Weak<Node>;
    var left: Node;
    var right: Node;

    construct(this.text = "") {}

    name(): String { return text; }
}

extend Node with Named;

struct Eager {
    construct() {
        with (var early = Weak<Eager>(this)) { print("upgraded"); } else { print("not built yet"); }
    }
}

[Shared]
struct Frozen {}

[Value]
struct Label {
    var text: String;

    name(): String { return text; }
}

extend Label with Named;

struct Bundle {
    var frozen = Frozen();
    var items: Node[];
    var named: Named;
    var boxed: Named;
    var pair: (int, String?);
}

struct Ticket {
    var serial = 1;
    var partner: Ticket;

    destruct {}
}

extend Ticket with Copyable<Ticket> {
    copy(): Ticket {
        var made = Ticket();
        register_copy(this, made);
        made.serial = serial + 1;
        made.partner = copy(partner);
        return made;
    }
}

weak_references() {
    var node = Node("target");
    var weak = Weak<Node>(node);
    var erased = Weak<Named>(node);
    with (var named = erased) { print(named.name()); }   # out: target
    with (var strong = weak) {
        node = __null;
        print(weak.expired());                           # out: false
    }
    print($"{weak.expired()} {erased.expired()} {Weak<Node>(__null).expired()}"); # out: true true true
    with (var strong = weak) { print("alive"); } else { print("gone"); } # out: gone
    Eager();                                             # out: not built yet
}

shapes() {
    var root = Node("root");
    root.left = Node("child");
    root.right = root.left;
    root.left.left = root;
    root.left.parent = Weak<Node>(root);
    var twin = copy(root);
    twin.text.append("2");
    print($"{root.text} {twin.left === twin.right} {twin.left === root.left} {twin.left.left === twin}"); # out: root true false true
    with (var parent = twin.left.parent) { print(parent.text); } # out: root2

    var early = Node();
    var late = Node("late");
    early.parent = Weak<Node>(late);
    print(copy(early).parent.expired());                 # out: true
    var both = copy([early, late]);
    with (var parent = both[0].parent) { print(parent === both[1]); } # out: true
}

contents() {
    var bundle = Bundle();
    var label = Label();
    label.text = "label";
    bundle.items = [Node("item")];
    bundle.named = bundle.items[0];
    bundle.boxed = label;
    bundle.pair = (1, Optional<String>.Value("text"));
    var twin = copy(bundle);
    twin.items[0].text.append("2");
    twin.boxed.name().append("2");
    twin.pair.1.value().append("2");
    print($"{twin.frozen === bundle.frozen} {twin.named.name()} {bundle.named.name()}"); # out: true item2 item
    print($"{bundle.boxed.name()} {bundle.pair.1.value()}"); # out: label text

    var ticket = Ticket();
    ticket.partner = ticket;
    var next = copy(ticket);
    print($"{next.serial} {next.partner === next}");     # out: 2 true
}

main() {
    weak_references();
    shapes();
    contents();
}
---
# Whether a [Shared] target has expired is asked in a step of its own.
import async;

[Shared] struct Lease { destruct { print("ended"); } }

main() {
    var watch: Weak<Lease>;
    {
        var lease = Lease();
        watch = Weak<Lease>(lease);
        async.Thread.spawn(() => { var held = lease; }).join();
        print(watch.expired()); # out: false # out: ended
    }
    print(watch.expired());     # out: true
}
