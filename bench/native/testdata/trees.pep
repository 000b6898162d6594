struct Node {
    var left: Node;
    var right: Node;
    construct(left: Node, right: Node) {
        this.left = left;
        this.right = right;
    }
}

grow(depth: int): Node {
    if (depth == 0) { return Node(__null, __null); }
    return Node(grow(depth - 1), grow(depth - 1));
}

size(node: Node): int { return node.left === __null ? 1 : 1 + size(node.left) + size(node.right); }

main(): int {
    var total = 0;
    for (var round in 0..80) { total += size(grow(16)); }
    print(total);
    return 0;
}
