export const SIDES = 4;
export struct Square { var side: int; construct(this.side = 0) {} }
export extend Square { perimeter(): int { return side * count(); } }
export area(square: Square): int { return square.side ** 2; }
private label(n: int): int { return n; }
own_label(): int { return label(1); }
