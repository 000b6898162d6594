export struct Square {
    var side = 3;
}

export extend Square {
    area(): int { return side * side; }
}
