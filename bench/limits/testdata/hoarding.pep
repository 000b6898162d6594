# One step that allocates for ever.
struct Node {
    var next: Node;
    construct(Node next) { this.next = next; }
}

main() {
    var list = Node(__null);
    while (true) { list = Node(list); }
}
